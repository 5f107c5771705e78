#include "model/quantities.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <string>

#include "model/error.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

using Units = std::map<std::string, double>;

// A number that is not negative, times the unit behind it.
double parse_quantity(std::string_view text, const Units& units, std::string_view what,
                      std::string_view examples) {
  text = trim(text);
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  const auto unit = units.find(lower_case(trim({rest, end})));
  if (error != std::errc{} || !std::isfinite(number) || unit == units.end()) {
    throw UsageError("'{}' is not {}; write it like {}", text, what, examples);
  }
  if (std::signbit(number)) throw UsageError("'{}' is negative, and {} cannot be", text, what);
  return number * unit->second;
}

Units size_units() {
  Units units{{"", 1}, {"b", 1}};
  double factor = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    factor *= 1024;
    for (const char* suffix : {"", "b", "i", "ib"}) units[prefix + suffix] = factor;
  }
  return units;
}

void add_size(std::set<std::uint64_t>& sizes, std::uint64_t size) {
  sizes.insert(size);
  if (sizes.size() > kMostSizes) throw UsageError("that is more than the limit of {} sizes", kMostSizes);
}

void add_range(std::set<std::uint64_t>& sizes, std::string_view range) {
  const std::vector<std::string_view> parts = split(range, ':');
  if (parts.size() > 3) throw UsageError("'{}' has too many colons; write LOW:HIGH or LOW:HIGH:+STEP", range);
  const std::uint64_t low = parse_size(parts[0]);
  const std::uint64_t high = parts.size() > 1 ? parse_size(parts[1]) : low;
  if (low > high) {
    throw UsageError("the range '{}' starts above its end; did you mean {}:{}?", range, parts[1], parts[0]);
  }

  std::uint64_t step = 0;
  std::uint64_t factor = 2;
  if (parts.size() == 3) {
    const std::string_view stride = parts[2];
    if (stride.starts_with('+')) {
      factor = 1;
      step = parse_size(stride.substr(1));
      if (step == 0) throw UsageError("the range '{}' has a step of zero", range);
    } else if (stride.starts_with('x') || stride.starts_with('*')) {
      factor = parse_count(stride.substr(1), 2, 1 << 20);
    } else {
      throw UsageError("the step in '{}' must be +BYTES or xFACTOR", range);
    }
  }
  for (std::uint64_t size = low; size < high; size = std::max(size * factor + step, size + 1)) {
    add_size(sizes, size);
  }
  add_size(sizes, high);
}

}  // namespace

std::uint64_t parse_size(std::string_view text) {
  static const Units units = size_units();
  const double bytes = parse_quantity(text, units, "a size", "8, 64KiB or 1M");
  if (bytes > static_cast<double>(kLargestSize)) {
    throw UsageError("'{}' is above the largest size, {}", text, format_size(kLargestSize));
  }
  if (bytes != std::floor(bytes)) throw UsageError("'{}' is not a whole number of bytes", text);
  return static_cast<std::uint64_t>(bytes);
}

std::vector<std::uint64_t> parse_sizes(std::string_view text) {
  std::set<std::uint64_t> sizes;
  for (const std::string_view range : split(text, ',')) add_range(sizes, range);
  return {sizes.begin(), sizes.end()};
}

double parse_percentage(std::string_view text) {
  // A bare 0.02 could mean 2% or 0.02%, so the sign is required.
  const double share = parse_quantity(text, {{"%", 0.01}}, "a percentage", "2%");
  if (share == 0) throw UsageError("the percentage must be above zero");
  return share;
}

double parse_seconds(std::string_view text) {
  const Units units{{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}};
  const double seconds = parse_quantity(text, units, "a duration", "30, 50ms or 2min");
  if (seconds < 1e-3 || seconds > 1e6) throw UsageError("'{}' is not from 1 ms to a million seconds", text);
  return seconds;
}

int parse_count(std::string_view text, int least, int most) {
  const auto count = to_number<int>(trim(text));
  if (!count || *count < least || *count > most) {
    throw UsageError("'{}' is not a whole number from {} to {}", text, least, most);
  }
  return *count;
}

}  // namespace fabmark
