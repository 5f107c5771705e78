#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace fabmark {

inline constexpr std::uint64_t kKiB = 1024;
inline constexpr std::uint64_t kMiB = 1024 * kKiB;
inline constexpr std::uint64_t kGiB = 1024 * kMiB;

// Rounded to the six digits that are stored.
double significant(double value);

// Three significant digits, without an exponent: "0.0123", "12.0", "1230".
std::string three_digits(double value);

// Exact, so that it names a point: "64 KiB", "4100 B".
std::string format_size(std::uint64_t bytes);
// "64 KiB", or "5 sizes from 1 B to 16 B", for sizes in ascending order.
std::string describe_sizes(std::span<const std::uint64_t> sizes);
// Rounded, for amounts of memory: "1.50 GiB".
std::string format_memory(std::uint64_t bytes);
std::string format_time(double microseconds);
std::string format_bandwidth(double mb_per_second);
std::string format_rate(double per_second);

// "1 rank", "4 ranks"
std::string counted(std::int64_t count, std::string_view noun);
// Ascending numbers as "0-3,8".
std::string format_ranges(std::span<const int> numbers);

}  // namespace fabmark
