#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace fabmark {

enum class ExitStatus { fine = 0, bad_news = 1, unusable = 2 };

// A request or an input that cannot be used. The message is shown to the user as it is.
class UsageError : public std::runtime_error {
 public:
  template <class... Args>
  explicit UsageError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Runs `read`, and puts `what`, such as a file's or an option's name, before the UsageError that it throws.
auto reading(std::string_view what, auto&& read) {
  try {
    return read();
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", what, error.what());
  }
}

}  // namespace fabmark
