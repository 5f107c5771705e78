#include "cli/dispatch.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <new>
#include <sstream>

#include "cli/command.hpp"
#include "model/secrets.hpp"
#include "model/text.hpp"
#include "system/launcher.hpp"

namespace fabmark {
namespace {

constexpr const char* kExamples = R"(Examples:
  fabmark run                              the standard suite on two local ranks
  mpirun -n 8 fabmark run allreduce        one benchmark under your launcher
  fabmark show result.json                 print a saved result
  fabmark compare old.json --vs new.json   what got slower or faster
  fabmark run --help                       every option of a command

Exit status: 0 fine; 1 bad news (wrong data, hang, unmet expectation, incomplete run);
2 unusable request or inconclusive comparison.)";

// CLI11 would only say that the word was not expected.
void reject_unknown_words(CLI::App& app, const std::vector<std::string>& arguments) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  const bool has_command = std::ranges::contains(names, arguments.front());
  if (!has_command && !arguments.front().starts_with('-')) reject_name("command", arguments.front(), names);

  names.clear();
  for (const CLI::Option* option :
       (has_command ? app.get_subcommand(arguments.front()) : &app)->get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& argument : arguments) {
    if (argument == "--") break;
    const std::string name = argument.substr(0, argument.find('='));
    if (name.starts_with("--") && !std::ranges::contains(names, name)) {
      reject_name("option", name, names);
    }
  }
}

// For a command that only reads results, exit status 1 is a verdict on them. An exception, such as a failure
// to start a thread, is no verdict.
Action map_exceptions_to_usage_error(Action action) {
  return [action = std::move(action)] {
    try {
      return action();
    } catch (const UsageError&) {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      throw UsageError("cannot finish the command: {}; check the limits of ulimit -v and ulimit -u",
                       error.what());
    }
  };
}

ExitStatus parse_and_run(const Invocation& invocation, MeasuringCommands measuring) {
  const bool speaks = Launch::from_environment().rank == 0;
  CLI::App app("fabmark measures MPI communication, and says how sure each figure is.", "fabmark");
  app.set_version_flag("--version", "fabmark " FABMARK_VERSION);
  app.footer(kExamples);
  app.require_subcommand(1);
  const auto options = [&](const char* name) { return Options(*app.add_subcommand(name)); };
  std::map<std::string, Action> actions;
  if (measuring.run != nullptr)
    actions = {{"run", measuring.run(options("run"), invocation)}, {"list", measuring.list(options("list"))}};
  actions.insert({
      {"show", map_exceptions_to_usage_error(define_show(options("show")))},
      {"explain", map_exceptions_to_usage_error(define_explain(options("explain")))},
      {"compare", map_exceptions_to_usage_error(define_compare(options("compare")))},
      {"ab", map_exceptions_to_usage_error(define_ab(options("ab")))},
      {"report", map_exceptions_to_usage_error(define_report(options("report")))},
  });

  std::vector<std::string> arguments = invocation.arguments;
  if (arguments.empty()) {
    if (speaks) fmt::print(stderr, "{}", app.help());
    return ExitStatus::unusable;
  }
  if (measuring.run == nullptr && (arguments.front() == "run" || arguments.front() == "list"))
    throw UsageError("this fabmark was built without MPI, so it only reads results");
  reject_unknown_words(app, arguments);
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::Success& help) {
    std::ostringstream text;
    app.exit(help, text);
    if (speaks) print_output(text.str());
    return ExitStatus::fine;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}; see --help", redact_command(error.what()));
  }
  return actions.at(app.get_subcommands().front()->get_name())();
}

}  // namespace

int dispatch(const Invocation& invocation, MeasuringCommands measuring) {
  return exit_status_of([&] { return parse_and_run(invocation, measuring); });
}

int exit_status_of(const Action& action) {
  // Every rank finds the same fault in a request, and one says so.
  const bool speaks = Launch::from_environment().rank == 0;
  try {
    return static_cast<int>(action());
  } catch (const UsageError& error) {
    speaks ? print_error(error.what()) : let_first_rank_speak();
    return static_cast<int>(ExitStatus::unusable);
  } catch (const std::bad_alloc&) {
    std::fputs("fabmark: out of memory; raise the memory limit (ulimit -v), or give fewer files or points\n",
               stderr);
    return static_cast<int>(ExitStatus::unusable);
  } catch (const std::exception& error) {
    print_error(error.what());
    return static_cast<int>(ExitStatus::bad_news);
  }
}

}  // namespace fabmark
