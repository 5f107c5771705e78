#pragma once

#include <optional>
#include <string>
#include <variant>

namespace fabmark {

// MPI's tool interface. The first instance initializes it, for the rest of the process.
class ControlVariables {
 public:
  ControlVariables();

  // Empty where the library has no such variable, or it is not one number.
  std::optional<long long> number(const std::string& name) const;
  // A string, or one integer in decimal. Empty where the library has no such variable, or it has another
  // type.
  std::optional<std::string> read_text(const std::string& name) const;
  // Whether the library lists control variables, and `name` is not among them.
  bool is_unknown(const std::string& name) const;

 private:
  std::optional<std::variant<long long, std::string>> read_value(const std::string& name) const;

  bool started_;
};

}  // namespace fabmark
