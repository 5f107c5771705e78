#include "analysis/curves/finer_sizes.hpp"

#include <algorithm>
#include <set>

namespace fabmark::curves {
namespace {

constexpr double kLeastSuspected = 1.25;
constexpr std::size_t kMostSuspects = 8;
constexpr int kMostMeasuredAgain = 4;
// A drop this deep is measured again even if the time for that is spent.
constexpr double kGlaring = 2;
constexpr double kLeastAllowanceS = 0.04;
constexpr double kAllowedShareOfRun = 0.08;
// Every datatype divides it.
constexpr std::uint64_t kGrain = 8;

// Both ends, and between them either both sides of an eager limit or `parts` equal parts.
std::set<std::uint64_t> sizes_across(const Drop& drop, const Circumstances& run, std::uint64_t parts) {
  const std::uint64_t low = drop.before->bytes;
  const std::uint64_t high = drop.after->bytes;
  std::set<std::uint64_t> sizes{low, high};
  if (const auto eager = eager_edge_in(drop, run)) {
    // Parts are equal only if each has a whole number of elements.
    const std::uint64_t grains = eager->limit / kGrain;
    const std::uint64_t below = eager->parts == 1 ? eager->limit : grains * kGrain * eager->parts;
    sizes.insert({std::max(low, below), std::min(high, (grains + 1) * kGrain * eager->parts)});
    return sizes;
  }
  for (std::uint64_t part = 1; part < parts; ++part) sizes.insert(low + (high - low) * part / parts);
  return sizes;
}

}  // namespace

std::vector<SharedDrop> suspected_drops(std::span<const Curve> all) {
  return shared_drops(all, kLeastSuspected, kMostSuspects);
}

std::vector<FinerSize> choose_finer_sizes(const Result& result,
                                          const std::function<double(std::size_t)>& cost_s) {
  const std::vector<Curve> all = curves_in(result);
  const auto number_of = [&](const Sample* sample) {
    return static_cast<std::size_t>(sample->measurement - result.measurements.data());
  };
  double left_s = std::max(kLeastAllowanceS, kAllowedShareOfRun * result.duration_s.value_or(0));
  std::vector<FinerSize> chosen;
  int effects = 0;
  for (const SharedDrop& effect : suspected_drops(all)) {
    const Drop& drop = effect.front();
    const double each_s = (cost_s(number_of(drop.before)) + cost_s(number_of(drop.after))) / 2;
    const auto sizes = sizes_across(drop, result.circumstances, 10 * each_s < left_s ? 4 : 2);
    const double total_s = each_s * static_cast<double>(sizes.size());
    if (total_s > left_s && effects > 0 && drop.depth() < kGlaring) continue;
    left_s -= total_s;
    for (const std::uint64_t bytes : sizes) chosen.push_back({number_of(drop.after), bytes});
    if (++effects == kMostMeasuredAgain) break;
  }
  return chosen;
}

}  // namespace fabmark::curves
