#include "cli/inputs.hpp"

#include <algorithm>
#include <span>

#include "formats/logs/names.hpp"
#include "model/quantities.hpp"
#include "model/secrets.hpp"
#include "system/parallel.hpp"

namespace fabmark {
namespace {

// The launches in each file.
std::vector<std::vector<Result>> read_each(const std::vector<std::string>& files, const LogHints& hints) {
  if (std::count(files.begin(), files.end(), "-") > 1)
    throw UsageError("standard input (-) is named twice, and can be read only once");
  std::vector<std::vector<Result>> launches(files.size());
  for_each_in_parallel(files.size(), [&](std::size_t i) {
    launches[i] = read_results(files[i], hints);
    // A log, or a file from another version, can hold what this version would not have stored.
    for (Result& launch : launches[i]) redact_secrets(launch.circumstances);
  });
  return launches;
}

Contender contender_of(const std::vector<std::string>& files, std::span<std::vector<Result>> launches) {
  Contender side{files.front() == "-" ? "standard input" : files.front()};
  for (std::vector<Result>& of_file : launches) std::ranges::move(of_file, std::back_inserter(side.launches));
  if (files.size() > 1) side.label += fmt::format(" and {} more", files.size() - 1);
  if (side.launches.size() > files.size()) side.label += fmt::format(" ({} launches)", side.launches.size());
  return side;
}

}  // namespace

void add_log_hints(Options& options, LogHints& hints) {
  options.value("--ranks", "N", "The number of ranks, for logs that do not state it",
                [&hints](const std::string& text) { hints.ranks = parse_count(text, 1, 1 << 24); });
  options.value("--benchmark", "NAME", "The benchmark, for logs that do not name it",
                [&hints](const std::string& name) { hints.benchmark = parse_benchmark_name(name); });
}

std::vector<NamedResult> read_inputs(const std::vector<std::string>& files, const LogHints& hints) {
  std::vector<std::vector<Result>> launches = read_each(files, hints);
  std::vector<NamedResult> results;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (Result& launch : launches[i]) results.push_back({files[i], std::move(launch)});
  }
  return results;
}

Contender read_contender(const std::vector<std::string>& files, const LogHints& hints) {
  std::vector<std::vector<Result>> launches = read_each(files, hints);
  return contender_of(files, launches);
}

std::vector<std::string> TwoSides::all() const {
  std::vector<std::string> files = old_files;
  files.insert(files.end(), new_files.begin(), new_files.end());
  return files;
}

std::vector<Contender> TwoSides::read(const LogHints& hints) const {
  std::vector<std::vector<Result>> launches = read_each(all(), hints);
  std::vector<Contender> sides;
  sides.push_back(contender_of(old_files, std::span(launches).first(old_files.size())));
  sides.push_back(contender_of(new_files, std::span(launches).last(new_files.size())));
  return sides;
}

}  // namespace fabmark
