#include "analysis/curves/shapes.hpp"

#include <algorithm>

#include "stats/quantiles.hpp"

namespace fabmark::curves {
namespace {

double rate_at_quantile(const Sample& sample, double share) {
  const std::vector<double>& times = sample.measurement->samples_us;
  return times.empty() ? sample.rate() : sample.size() / quantile(times, 1 - share);
}

// Where the machine flips between states, two medians can come from different ones.
bool is_clearly_below(const Sample& low, const Sample& high, double factor) {
  const double rounding = low.measurement->rounding.value_or(0) + high.measurement->rounding.value_or(0);
  return low.rate() * (factor + rounding) < high.rate() &&
         rate_at_quantile(low, 0.75) < rate_at_quantile(high, 0.25);
}

Drop locate(const Curve& curve, const Sample* top, const Sample* bottom, double least) {
  const auto loss_after = [](const Sample* sample) { return sample[0].rate() / sample[1].rate(); };
  const Sample* steepest = top;
  for (const Sample* sample = top; sample != bottom; ++sample) {
    if (loss_after(sample) > loss_after(steepest)) steepest = sample;
  }
  Drop drop{&curve, top, steepest, steepest + 1, bottom};
  while (drop.edge_depth() < least && (drop.before != top || drop.after != bottom)) {
    const bool goes_down =
        drop.after == bottom || (drop.before != top && loss_after(drop.before - 1) > loss_after(drop.after));
    goes_down ? --drop.before : ++drop.after;
  }
  return drop;
}

bool is_same_effect(const Drop& first, const Drop& second) {
  return share_route(*first.curve, *second.curve) && first.before->bytes < second.after->bytes &&
         second.before->bytes < first.after->bytes;
}

// The time at `bytes` on the line through two neighbours, which is taken never to fall.
double extrapolate(const Sample& near, const Sample& far, double bytes) {
  const double slope = std::max(0.0, (far.time_us - near.time_us) / (far.size() - near.size()));
  return near.time_us + slope * (bytes - near.size());
}

}  // namespace

std::optional<EagerEdge> eager_edge_in(const Drop& drop, const Circumstances& run) {
  const Series& series = drop.curve->series();
  const bool may_split = series.benchmark == "bcast" || series.benchmark.contains("reduce");
  for (const std::uint64_t parts : {1, may_split ? series.ranks.value_or(1) : 1}) {
    for (const std::uint64_t limit : eager_limits_of(*drop.curve, run)) {
      const EagerEdge edge{limit, parts};
      if (drop.before->bytes <= edge.bytes() && edge.bytes() < drop.after->bytes) return edge;
    }
  }
  return std::nullopt;
}

std::vector<Drop> drops_in(const Curve& curve, std::span<const Sample> samples, double least) {
  std::vector<Drop> drops;
  const Sample* top = samples.data();
  const Sample* bottom = nullptr;
  for (const Sample& sample : samples) {
    if (bottom == nullptr) {
      if (sample.rate() >= top->rate()) top = &sample;
      if (is_clearly_below(sample, *top, least)) bottom = &sample;
    } else if (sample.rate() < bottom->rate()) {
      bottom = &sample;
    } else if (sample.rate() > least * bottom->rate()) {
      drops.push_back(locate(curve, top, bottom, least));
      drops.back().is_dip = true;
      top = &sample;
      bottom = nullptr;
    }
  }
  if (bottom != nullptr) drops.push_back(locate(curve, top, bottom, least));
  return drops;
}

std::vector<SharedDrop> shared_drops(std::span<const Curve> all, double least, std::size_t most) {
  std::vector<Drop> drops;
  for (const Curve& curve : all) {
    for (const Drop& drop : drops_in(curve, curve.samples, least)) drops.push_back(drop);
  }
  std::ranges::stable_sort(drops, std::greater{}, &Drop::depth);
  std::vector<SharedDrop> effects;
  for (const Drop& drop : drops) {
    const auto effect = std::ranges::find_if(
        effects, [&](const SharedDrop& one) { return is_same_effect(one.front(), drop); });
    if (effect != effects.end()) {
      effect->push_back(drop);
    } else if (effects.size() < most) {
      effects.push_back({drop});
    }
  }
  return effects;
}

double step_height(const Curve& curve, const Sample& after) {
  const std::ptrdiff_t index = &after - curve.samples.data();
  if (index < 2 || index + 2 >= std::ssize(curve.samples)) return 1;
  const Sample* const near = &after;
  if (near[-1].time_us < 0.75 * near[-2].time_us) return 1;  // the sweep was disturbed
  // Seen from both sides, so that neither one stray figure nor a change of slope passes for a step.
  const double below = std::max(near[-1].time_us, near[-2].time_us);
  const double expected = std::max(below, extrapolate(near[-1], near[-2], after.size()));
  const double traced_back = extrapolate(near[1], near[2], near[-1].size());
  const double above = std::min({after.time_us, near[1].time_us, near[2].time_us});
  // A cost for each byte, as beyond a cache, keeps bandwidth down for good.
  if (near[2].bytes >= 2 * after.bytes && near[2].rate() < 1.1 * after.rate()) {
    return 1;
  }
  const double height = std::min(above / expected, traced_back / below);
  // Noise makes low steps too, so these count only where they cost bandwidth.
  const bool is_step = height > (after.rate() < 0.85 * near[-1].rate() ? 1.3 : 1.5);
  return is_step ? height : 1;
}

}  // namespace fabmark::curves
