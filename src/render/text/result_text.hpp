#pragma once

#include <string>

#include "formats/csv.hpp"
#include "model/result.hpp"

// A result as text for a terminal or a batch log.
namespace fabmark {

// A line to set each apart from the others; empty where there is only one.
std::vector<std::string> render_titles(std::span<const NamedResult> results);
// Library, hosts, binding and notes.
std::string render_header(const Result& result);
// One table a series.
std::string render_tables(const Result& result);
// What went wrong, and whether the run is incomplete.
std::string render_errors(const Result& result);

}  // namespace fabmark
