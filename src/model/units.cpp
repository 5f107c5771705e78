#include "model/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace fabmark {
namespace {

constexpr std::array<std::string_view, 5> kSizeUnits{"B", "KiB", "MiB", "GiB", "TiB"};

int magnitude(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

std::string scaled(double value, std::span<const std::string_view> units, double step) {
  std::size_t unit = 0;
  // 999.5 would round to four digits.
  for (; unit + 1 < units.size() && std::abs(value) >= 999.5; ++unit) value /= step;
  return fmt::format("{} {}", three_digits(value), units[unit]);
}

}  // namespace

double significant(double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  // Powers of ten above one are exact, so the result is the double nearest to a short decimal.
  const int decimals = 5 - magnitude(value);
  double scale = 1;
  for (int i = std::abs(decimals); i > 0; --i) scale *= 10;
  return decimals >= 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale;
}

std::string three_digits(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{:.0f}", value);
  const double last_digit = std::pow(10.0, magnitude(value) - 2);
  const double rounded = std::round(value / last_digit) * last_digit;
  return fmt::format("{:.{}f}", rounded, std::clamp(2 - magnitude(rounded * (1 + 1e-9)), 0, 12));
}

std::string format_size(std::uint64_t bytes) {
  std::size_t unit = 0;
  for (; unit + 1 < kSizeUnits.size() && bytes != 0 && bytes % kKiB == 0; ++unit) bytes /= kKiB;
  return fmt::format("{} {}", bytes, kSizeUnits.at(unit));
}

std::string describe_sizes(std::span<const std::uint64_t> sizes) {
  if (sizes.size() == 1) return format_size(sizes.front());
  return fmt::format("{} sizes from {} to {}", sizes.size(), format_size(sizes.front()),
                     format_size(sizes.back()));
}

std::string format_memory(std::uint64_t bytes) {
  return scaled(static_cast<double>(bytes), kSizeUnits, 1024);
}

std::string format_time(double microseconds) {
  constexpr std::array<std::string_view, 4> kUnits{"ns", "us", "ms", "s"};
  return scaled(microseconds * 1e3, kUnits, 1000);
}

std::string format_bandwidth(double mb_per_second) {
  constexpr std::array<std::string_view, 4> kUnits{"kB/s", "MB/s", "GB/s", "TB/s"};
  return scaled(mb_per_second * 1e3, kUnits, 1000);
}

std::string format_rate(double per_second) {
  constexpr std::array<std::string_view, 4> kUnits{"/s", "k/s", "M/s", "G/s"};
  return scaled(per_second, kUnits, 1000);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_ranges(std::span<const int> numbers) {
  std::string text;
  for (std::size_t first = 0; first < numbers.size();) {
    std::size_t last = first;
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", numbers[first]);
    if (last > first) text += fmt::format("-{}", numbers[last]);
    first = last + 1;
  }
  return text;
}

}  // namespace fabmark
