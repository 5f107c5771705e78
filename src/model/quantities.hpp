#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/units.hpp"

// Reads the quantities that users type. Every function throws UsageError, naming the cause.
namespace fabmark {

inline constexpr std::uint64_t kLargestSize = 1024 * kGiB;
inline constexpr std::size_t kMostSizes = 100'000;

// "4096", "4K", "4 KiB" and "4kB" are all 4096; "1.5M" is allowed.
std::uint64_t parse_size(std::string_view text);

// A comma-separated list of SIZE, LOW:HIGH (doubling), LOW:HIGH:+STEP and LOW:HIGH:xFACTOR; ascending,
// without repeats. A range always includes both its ends.
std::vector<std::uint64_t> parse_sizes(std::string_view text);

// "2%" as 0.02.
double parse_percentage(std::string_view text);

// "30", "30s", "50ms" or "2min", in seconds.
double parse_seconds(std::string_view text);

// A whole number from `least` to `most`.
int parse_count(std::string_view text, int least, int most);

}  // namespace fabmark
