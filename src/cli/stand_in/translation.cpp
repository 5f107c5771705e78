#include "cli/stand_in/translation.hpp"

#include "benchmarks/catalogue.hpp"
#include "cli/run/axes.hpp"
#include "formats/input.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {

Request request_for(std::string_view benchmark) {
  return {.benchmarks = {*std::ranges::find(all_benchmarks(), benchmark, &Benchmark::name)}};
}

bool has_axis(const Request& request, std::string_view axis) {
  const Axis& named = find_named(all_axes(), "axis", axis);
  return named.applies_to == nullptr || named.applies_to(*request.benchmarks.front());
}

void set_axis(Request& request, std::string_view axis, const std::string& value) {
  if (!has_axis(request, axis)) throw UsageError("it does not apply to this benchmark");
  read_axis(find_named(all_axes(), "axis", axis), value, request);
}

std::vector<std::string> lines_in_file(const std::string& path) {
  std::string text = reading(path, [&] { return read_text_file(path, kMiB); });
  if (text.contains('\0')) throw UsageError("{} is not plain text; convert it to UTF-8", path);
  std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (const auto words = trim(line.substr(0, line.find('#'))); !words.empty()) lines.emplace_back(words);
  }
  if (lines.empty()) throw UsageError("{} is empty", path);
  return lines;
}

std::uint64_t blocks_in_buffer(const Benchmark& benchmark, int ranks) {
  const std::string_view name = benchmark.name;
  const bool has_all_blocks =
      name.contains("gather") || name.contains("alltoall") || name.starts_with("scatter");
  return has_all_blocks ? ranks : 1;
}

}  // namespace fabmark
