#include "analysis/compare/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/machine_state.hpp"
#include "model/grouping.hpp"

namespace fabmark {
namespace {

// Where most pairs are uneven, the commands themselves move the probe, and the pairs stay.
void keep_even_pairs(const Contender& old_side, const Contender& new_side, Conditions& conditions) {
  std::vector<double> spreads;
  spreads.reserve(old_side.launches.size());
  for (std::size_t i = 0; i < old_side.launches.size(); ++i) {
    spreads.push_back(state_spread(old_side.launches[i], new_side.launches[i]));
  }
  const double most = std::max(kStateFactor, 1.2 * median(spreads));
  for (std::size_t i = 0; i < spreads.size(); ++i) conditions.old_kept[i] = spreads[i] <= most;
  conditions.new_kept = conditions.old_kept;
}

// Keeps the launches of the state that both sides met most often, if that leaves each side repeats.
void keep_common_state(const Contender& old_side, const Contender& new_side, Conditions& conditions) {
  constexpr std::size_t kMostCandidates = 32;
  std::ptrdiff_t best = 1;
  for (std::size_t i = 0; i < std::min(old_side.launches.size(), kMostCandidates); ++i) {
    const auto near = [&](const Contender& side) {
      std::vector<bool> kept;
      kept.reserve(side.launches.size());
      for (const Result& launch : side.launches)
        kept.push_back(state_spread(old_side.launches[i], launch) <= kStateFactor);
      return kept;
    };
    const std::vector<bool> olds = near(old_side);
    const std::vector<bool> news = near(new_side);
    const auto fewest =
        std::min(std::count(olds.begin(), olds.end(), true), std::count(news.begin(), news.end(), true));
    if (fewest <= best) continue;
    best = fewest;
    conditions.old_kept = olds;
    conditions.new_kept = news;
  }
}

std::optional<ProbeRange> range_of_kept(const Contender& side, const std::vector<bool>& kept, Probe probe) {
  std::vector<const Result*> launches;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) launches.push_back(&side.launches[i]);
  }
  return probe_range(launches, probe);
}

std::string describe_range(Probe probe, const ProbeRange& range) {
  if (range.high <= kStateFactor * range.low) return format_probe(probe, range.usual);
  return fmt::format("between {} and {}", format_probe(probe, range.low), format_probe(probe, range.high));
}

}  // namespace

Conditions conditions_of(const Contender& old_side, const Contender& new_side, Design design) {
  Conditions conditions{std::vector(old_side.launches.size(), true),
                        std::vector(new_side.launches.size(), true)};
  if (design == Design::same_launch) return conditions;
  (design == Design::paired ? keep_even_pairs : keep_common_state)(old_side, new_side, conditions);

  // Random order cannot balance the machine over a pair or two.
  constexpr std::size_t kFewestToBalance = 5;
  const bool balanced = design == Design::paired && old_side.launches.size() >= kFewestToBalance;
  for (const Probe probe : kProbes) {
    const auto before = range_of_kept(old_side, conditions.old_kept, probe);
    const auto after = range_of_kept(new_side, conditions.new_kept, probe);
    if (!before || !after) continue;
    if (probe == Probe::copy) conditions.min_copy_mb_s = 1 / std::max(before->high, after->high);
    const double slower = balanced ? after->usual / before->usual : after->high / before->low;
    const double faster = balanced ? 1 / slower : before->high / after->low;
    if (std::max(slower, faster) <= kStateFactor) continue;
    conditions.changes.push_back({fmt::format("machine's {}", name_of(probe)), describe_range(probe, *before),
                                  describe_range(probe, *after)});
    if (balanced) continue;
    conditions.slower_by = std::max(conditions.slower_by, slower);
    conditions.faster_by = std::max(conditions.faster_by, faster);
  }
  return conditions;
}

std::string describe_machine_difference(std::span<const Contender> sources) {
  std::string warning;
  double max_factor = kStateFactor;
  for (const Probe probe : kProbes) {
    std::vector<std::pair<double, std::string_view>> medians;
    for (const Contender& source : sources) {
      if (const auto range = probe_range(addresses_of(source.launches), probe))
        medians.emplace_back(range->usual, source.label);
    }
    if (medians.empty()) continue;
    const auto [fastest, slowest] = std::ranges::minmax(medians);
    if (slowest.first <= max_factor * fastest.first) continue;
    max_factor = slowest.first / fastest.first;
    warning = fmt::format(
        "The machine itself differed by {:.1f}x between these runs: without MPI, its {} was {} in {} and {} "
        "in {}. "
        "That can cause or hide a gap between their curves. To compare libraries or settings, use fabmark "
        "ab.",
        max_factor, name_of(probe), format_probe(probe, fastest.first), fastest.second,
        format_probe(probe, slowest.first), slowest.second);
  }
  return warning;
}

}  // namespace fabmark
