#include "cli/trial.hpp"

#include <deque>
#include <fstream>

#include "formats/input.hpp"
#include "model/secrets.hpp"
#include "model/text.hpp"
#include "render/letters.hpp"
#include "system/child_process.hpp"

namespace fabmark {
namespace {

std::string last_lines(const std::string& path, std::string_view command) {
  constexpr std::size_t kMostLines = 30;
  std::deque<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    lines.push_back(line);
    if (lines.size() > kMostLines) lines.pop_front();
  }
  std::string text;
  for (const std::string& line : lines)
    text += fmt::format("  | {}\n", printable(redact_output(line, command)));
  return text;
}

}  // namespace

Result run_trial(const std::string& command, const std::filesystem::path& stem, int seed, double timeout_s) {
  const std::string log = stem.string() + ".log";
  const std::string file = std::filesystem::absolute(stem).string() + ".json";
  // The added words are the shell's arguments, so that a folder's name stays text.
  std::vector<std::string> words{"/bin/sh", "-c", fmt::format("{} \"$@\"", trim(command)), "sh", "-o", file};
  if (!command.contains("--seed")) words.insert(words.end(), {"--seed", fmt::to_string(seed)});
  const ChildEnd end = run_logged_child(words, log, timeout_s);

  const auto failure = [&](std::string_view cause, ExitStatus status) {
    return TrialFailure{
        printable(fmt::format("`{}` {}. Its output is in {}:", redact_command(command), cause, log)) + "\n" +
            last_lines(log, command),
        status};
  };
  if (end.interrupted) throw TrialFailure{"interrupted\n", ExitStatus::bad_news};
  if (end.timed_out)
    throw failure(fmt::format("was stopped after {:g} s; --max-time allows longer", timeout_s),
                  ExitStatus::bad_news);
  // Without a file, the command never began to measure.
  const bool began = std::filesystem::exists(file);
  if (end.status != 0)
    throw failure(fmt::format("ended with status {}", end.status),
                  began ? ExitStatus::bad_news : ExitStatus::unusable);
  if (!began)
    throw failure("left no result; it must end in a `fabmark run` whose rank 0 can write to this folder",
                  ExitStatus::unusable);
  try {
    Result result = std::move(read_results(file, {}).front());
    redact_secrets(result.circumstances);
    // Some launchers exit 0 whatever their ranks did.
    if (result.complete && result.errors.empty()) return result;
  } catch (const UsageError& error) {
    throw failure(fmt::format("left a result that cannot be read ({})", error.what()), ExitStatus::bad_news);
  }
  throw failure("did not measure everything", ExitStatus::bad_news);
}

}  // namespace fabmark
