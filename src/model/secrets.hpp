#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/result.hpp"

// The one rule that keeps credentials out of result files, reports and terminal output.
namespace fabmark {

inline constexpr std::string_view kWithheld = "(withheld)";

// True if the name of a variable or option suggests a credential, as SLURM_JWT and --password do.
bool is_secret_name(std::string_view name);

// Returns `value`, or kWithheld if `name` or `value` suggests a credential.
std::string redact_value(std::string_view name, std::string_view value);

// Applies that rule to the NAME=VALUE, `--name VALUE`, `--mca NAME VALUE` and `-genv NAME VALUE` of a command
// line, including quoted command lines inside it. A word that holds a password or a token is also withheld.
std::string redact_command(std::string_view shell_command);
std::vector<std::string> redact_arguments(const std::vector<std::string>& arguments);

// Redacts a line that `shell_command` printed, which may repeat one of its secrets without the name.
std::string redact_output(std::string_view line, std::string_view shell_command);

// Redacts the settings and the command line.
void redact_secrets(Circumstances& circumstances);

}  // namespace fabmark
