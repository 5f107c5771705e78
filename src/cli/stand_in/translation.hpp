#pragma once

#include "cli/run/sheet.hpp"

// What the translations of OMB's and IMB's command lines share.
namespace fabmark {

inline constexpr std::string_view kProducedBy = "# Measured by fabmark " FABMARK_VERSION;
inline constexpr int kMostIterations = 2'000'000'000;

Request request_for(std::string_view benchmark);

// As `fabmark run --AXIS VALUE` would. Throws UsageError, also if the request's benchmark does not have that
// axis.
void set_axis(Request& request, std::string_view axis, const std::string& value = "");
bool has_axis(const Request& request, std::string_view axis);

// The lines of a user's file, trimmed, but for empty ones and comments.
std::vector<std::string> lines_in_file(const std::string& path);

// How many blocks of the printed size the largest buffer holds.
std::uint64_t blocks_in_buffer(const Benchmark& benchmark, int ranks);

}  // namespace fabmark
