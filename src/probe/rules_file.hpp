#pragma once

#include <expected>
#include <set>
#include <string>
#include <string_view>

#include "model/library.hpp"

// Files that select the algorithms of collectives.
namespace fabmark {

// The contents of the file `path`, or why it cannot be read. A pipe or a device is not opened, and counts as
// empty.
std::expected<std::string, std::string> read_rules_file(const std::string& path);

// Parses `text` as coll/tuned of `library`, an Open MPI 4 or 5, does. Returns the names of the collectives
// for which it selects an algorithm, or the error for which the library silently discards the whole file.
std::expected<std::set<std::string>, std::string> parse_tuned_rules(const std::string& text,
                                                                    const Library& library);

}  // namespace fabmark
