#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/invocation.hpp"
#include "model/error.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's
class App;
}

namespace fabmark {

enum class Format { table, csv, json };

// One subcommand's options, without CLI11's large header in every command.
class Options {
 public:
  explicit Options(CLI::App& command) : command_(&command) {}

  // `read` gets the value; a UsageError from it is reported with the option's name.
  using Reader = std::function<void(const std::string&)>;

  void describe(const std::string& summary, const std::string& examples);
  // Later options are listed under this heading.
  void group(std::string heading) { group_ = std::move(heading); }
  void value(const std::string& name, const std::string& placeholder, const std::string& help, Reader read);
  // Like `value`, for each item of a comma-separated list.
  void list(const std::string& name, const std::string& placeholder, const std::string& help, Reader read);
  void flag(const std::string& name, const std::string& help, std::function<void()> on_set);
  // Arguments without a name, or with one that takes several.
  void words(const std::string& name, const std::string& help, std::vector<std::string>& into, bool required);
  void format(Format& format);

 private:
  CLI::App* command_;
  std::string group_ = "Options";
};

// A command declares its options and returns what to do once they are read.
using Action = std::function<ExitStatus()>;

Action define_run(Options options, const Invocation& invocation);
Action define_list(Options options);
Action define_show(Options options);
Action define_explain(Options options);
Action define_compare(Options options);
Action define_ab(Options options);
Action define_report(Options options);

// Writes to standard output, and throws UsageError if that fails.
void print_output(std::string_view text);
void print_error(std::string_view message);
// Waits a moment, because a launcher ends all ranks as soon as one fails.
void let_first_rank_speak();

}  // namespace fabmark
