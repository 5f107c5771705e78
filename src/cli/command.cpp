#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <array>
#include <cstring>
#include <thread>

#include "model/text.hpp"
#include "render/letters.hpp"

namespace fabmark {

void Options::describe(const std::string& summary, const std::string& examples) {
  command_->description(summary);
  command_->footer("Examples:\n" + examples);
}

void Options::value(const std::string& name, const std::string& placeholder, const std::string& help,
                    Reader read) {
  const auto read_all = [name, read = std::move(read)](const CLI::results_t& values) {
    for (const std::string& value : values) reading(split(name, ',').back(), [&] { read(value); });
    return true;
  };
  command_->add_option(name, read_all, help)
      ->type_name(placeholder)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->group(group_);
}

void Options::list(const std::string& name, const std::string& placeholder, const std::string& help,
                   Reader read) {
  value(name, placeholder, help, [read = std::move(read)](const std::string& items) {
    for (const std::string_view item : split(items, ',')) read(std::string(item));
  });
}

void Options::flag(const std::string& name, const std::string& help, std::function<void()> on_set) {
  command_->add_flag_callback(name, std::move(on_set), help)->group(group_);
}

void Options::words(const std::string& name, const std::string& help, std::vector<std::string>& into,
                    bool required) {
  // CLI11's own vectors would read a word in brackets as a list.
  const auto keep = [&into](const CLI::results_t& words) {
    into = words;
    return true;
  };
  command_->add_option(name, keep, help)
      ->type_name("")
      ->expected(1, CLI::detail::expected_max_vector_size)
      ->allow_extra_args()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->required(required);
}

void Options::format(Format& format) {
  struct Named {
    std::string_view name;
    Format format;
  };
  static constexpr std::array<Named, 3> kFormats{
      {{"table", Format::table}, {"csv", Format::csv}, {"json", Format::json}}};
  value("--format", "FORMAT", "Standard output as table (the default), csv or json",
        [&format](const std::string& name) { format = find_named(kFormats, "format", name).format; });
}

void print_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw UsageError("cannot write to standard output: {}", std::strerror(errno));
  }
}

void print_error(std::string_view message) { fmt::print(stderr, "fabmark: {}\n", printable(message)); }

void let_first_rank_speak() { std::this_thread::sleep_for(std::chrono::milliseconds(500)); }

}  // namespace fabmark
