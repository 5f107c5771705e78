#pragma once

#include <array>
#include <optional>
#include <span>

#include "model/result.hpp"

// What the reference probe says about the machine, apart from any library.
namespace fabmark {

// The probe's two parts, as times, so that more is slower in both.
enum class Probe { cache_line, copy };
inline constexpr std::array kProbes{Probe::cache_line, Probe::copy};

// A probe that moves by less than this is in one state.
inline constexpr double kStateFactor = 1.4;

// Without the few samples at each end that an interrupt can cause.
struct ProbeRange {
  double low;
  double usual;
  double high;
};

std::optional<ProbeRange> probe_range(std::span<const Result* const> launches, Probe probe);
// "cache-line round trip", and "105 ns" for a value of its range.
std::string_view name_of(Probe probe);
std::string format_probe(Probe probe, double value);

// The largest factor between the machine's states during the launches; 1 if nothing is known.
double state_spread(const Result& first, const Result& second);

}  // namespace fabmark
