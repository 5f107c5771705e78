#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/findings.hpp"
#include "analysis/machine_state.hpp"
#include "model/library.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

// Self-consistency: an operation should be no slower than other operations that do all its work and more.
namespace fabmark {
namespace {

enum class Share { same, whole, block };  // the size itself, times the ranks, or over them

struct StandIn {
  std::string_view benchmark;
  Share size = Share::same;
};

struct Guideline {
  std::string_view benchmark;
  std::array<StandIn, 2> stand_ins;
  std::string_view in_words;
  double slack = 1;  // for work that the stand-ins leave to the caller
};

constexpr auto kGuidelines = std::to_array<Guideline>({
    {"allreduce", {{{"reduce"}, {"bcast"}}}, "reduce plus bcast"},
    {"allreduce", {{{"allgather"}}}, "allgather of the same vectors", 1.5},
    {"bcast", {{{"scatter", Share::block}, {"allgather", Share::block}}}, "scatter plus allgather"},
    {"bcast", {{{"allgather"}}}, "allgather, in which every rank broadcasts"},
    {"bcast", {{{"allreduce"}}}, "allreduce"},
    {"gather", {{{"allgather"}}}, "allgather"},
    {"gather", {{{"gatherv"}}}, "gatherv"},
    {"scatter", {{{"bcast", Share::whole}}}, "bcast of the whole"},
    {"scatter", {{{"scatterv"}}}, "scatterv"},
    {"scatter", {{{"alltoall"}}}, "alltoall"},
    {"allgather", {{{"alltoall"}}}, "alltoall"},
    {"allgather", {{{"gather"}, {"bcast", Share::whole}}}, "gather plus bcast"},
    {"allgather", {{{"allgatherv"}}}, "allgatherv"},
    {"alltoall", {{{"alltoallv"}}}, "alltoallv"},
    {"alltoall", {{{"allgather", Share::whole}}}, "allgather of every rank's whole buffer"},
    {"reduce", {{{"allreduce"}}}, "allreduce"},
    {"reduce-scatter", {{{"allreduce"}}}, "allreduce"},
    {"reduce-scatter-block", {{{"allreduce"}}}, "allreduce"},
});

// Healthy libraries miss guidelines by up to 3.5 times.
constexpr double kWorthTelling = 2;
constexpr double kWorthWarning = 5;
constexpr std::size_t kMostTold = 6;

using TimesBySize = std::map<std::uint64_t, const Measurement*>;

double time_of(const Measurement& m) { return m.time_us.value_or(0); }
double least_time(const Measurement& m) {
  return m.time_low_us.value_or(time_of(m)) * (1 - m.rounding.value_or(0));
}
double most_time(const Measurement& m) {
  return m.time_high_us.value_or(time_of(m)) * (1 + m.rounding.value_or(0));
}

struct Excess {
  const Measurement* at = nullptr;
  double factor = 0;  // between the nearest ends of the intervals
  double bound_us = 0;
  std::string bound_name;
};

struct Breach {
  Excess worst;
  std::uint64_t from_bytes = 0;
  std::uint64_t to_bytes = 0;
};

// `excesses` has one entry a size.
Breach worst_breach(const std::vector<Excess>& excesses) {
  const auto worst = std::ranges::max_element(excesses, {}, &Excess::factor);
  const auto holds = [](const Excess& excess) { return excess.factor < kWorthTelling; };
  if (holds(*worst)) return {};
  return {*worst, std::find_if(std::reverse_iterator(worst), excesses.rend(), holds).base()->at->point.bytes,
          (std::find_if(worst, excesses.end(), holds) - 1)->at->point.bytes};
}

Breach against_larger_sizes(const TimesBySize& curve) {
  std::vector<Excess> excesses(curve.size());
  const Measurement* fastest = curve.rbegin()->second;
  auto excess = excesses.rbegin();
  for (auto entry = curve.rbegin(); entry != curve.rend(); ++entry, ++excess) {
    const Measurement& m = *entry->second;
    *excess = {&m, least_time(m) / most_time(*fastest), time_of(*fastest)};
    if (excess->factor >= kWorthTelling)
      excess->bound_name = "the larger " + format_size(fastest->point.bytes);
    if (most_time(m) < most_time(*fastest)) fastest = &m;
  }
  return worst_breach(excesses);
}

class TimeCurves {
 public:
  explicit TimeCurves(const Result& result) {
    for (const auto& rows : by_series(result)) {
      TimesBySize curve;
      for (const Measurement* m : rows) {
        if (m->ok() && time_of(*m) > 0) curve[m->point.bytes] = m;
      }
      if (!curve.empty()) all.emplace(rows.front()->point.series, std::move(curve));
    }
  }

  Breach against(const Guideline& rule, const Series& series) const {
    std::vector<std::pair<const TimesBySize*, Share>> parts;
    for (const StandIn& stand_in : rule.stand_ins) {
      if (stand_in.benchmark.empty()) continue;
      parts.emplace_back(counterpart(series, stand_in.benchmark), stand_in.size);
      if (parts.back().first == nullptr || (stand_in.size != Share::same && !series.ranks)) return {};
    }
    const std::uint64_t ranks = std::max(series.ranks.value_or(1), 1);
    std::vector<Excess> excesses;
    for (const auto& [bytes, m] : all.at(series)) {
      double most = 0;
      double usual = 0;
      for (const auto& [curve, share] : parts) {
        // A larger size does the work too.
        const auto found = curve->lower_bound(share == Share::whole   ? bytes * ranks
                                              : share == Share::block ? (bytes + ranks - 1) / ranks
                                                                      : bytes);
        most += found != curve->end() ? most_time(*found->second) : HUGE_VAL;
        usual += found != curve->end() ? time_of(*found->second) : 0;
      }
      excesses.push_back({m, least_time(*m) / (rule.slack * most), usual, std::string(rule.in_words)});
    }
    return worst_breach(excesses);
  }

  std::map<Series, TimesBySize> all;

 private:
  // The same axes; an operation that does not reduce stands in whatever the type and operator.
  const TimesBySize* counterpart(Series series, std::string_view benchmark) const {
    series.benchmark = benchmark;
    if (!benchmark.ends_with("reduce")) {
      series.variant.erase("datatype");
      series.variant.erase("op");
    } else if (!series.variant.contains("op") && !all.contains(series)) {
      series.variant.insert({{"datatype", "float"}, {"op", "sum"}});
    }
    const auto found = all.find(series);
    return found != all.end() ? &found->second : nullptr;
  }
};

std::string advice_for(const Measurement& m, const Circumstances& run) {
  if (!m.bus_bandwidth_mb_s || m.point.series.layer != "mpi")
    return "Look for a protocol threshold that is set badly.";
  std::string name = m.point.series.benchmark;
  std::ranges::replace(name, '-', '_');
  std::string capitals = upper_case(name);
  switch (Library::named(run.library).family) {
    case Family::open_mpi:
      return fmt::format(
          "Try another OMPI_MCA_coll_tuned_{}_algorithm, with OMPI_MCA_coll_tuned_use_dynamic_rules=1.",
          name);
    case Family::intel_mpi:
      return fmt::format("Try another I_MPI_ADJUST_{}.", capitals);
    case Family::mpich:
    case Family::mvapich:
      return fmt::format("Try another MPIR_CVAR_{}_INTRA_ALGORITHM, with MPIR_CVAR_DEVICE_COLLECTIVES=none.",
                         capitals);
    case Family::unknown:
      break;
  }
  return "Try another of the library's algorithms for it.";
}

// A scheduler, a restless machine or a peer's single sweep can each fake a breach.
double factor_for_warning(const Result& result) {
  const bool is_doubtful = std::ranges::any_of(result.circumstances.ranks, &RankPlace::shares_core) ||
                           !result.method || state_spread(result, result) > kStateFactor;
  return (is_doubtful ? 1.5 : 1) * kWorthWarning;
}

Finding as_finding(const Breach& breach, const Result& result, double warn_from) {
  const auto& [at, factor, bound_us, bound_name] = breach.worst;
  const double ratio = time_of(*at) / bound_us;
  const std::string extent = breach.from_bytes == breach.to_bytes
                                 ? ""
                                 : fmt::format(", and is too slow from {} to {}",
                                               format_size(breach.from_bytes), format_size(breach.to_bytes));

  return {"guideline",
          factor >= warn_from ? Severity::warning : Severity::info,
          fmt::format("{} took {}, {:.1f}x as long as {} ({}){}. {}", describe(at->point),
                      format_time(time_of(*at)), ratio, bound_name, format_time(bound_us), extent,
                      advice_for(*at, result.circumstances)),
          {{"benchmark", at->point.series.benchmark},
           {"bytes", at->point.bytes},
           {"from_bytes", breach.from_bytes},
           {"to_bytes", breach.to_bytes},
           {"ratio", significant(ratio)}},
          CurveMark{{at->point.series}, at->point.bytes, fmt::format("{:.1f}x too slow", ratio)}};
}

}  // namespace

void find_guideline_breaches(const Result& result, Findings& findings) {
  const TimeCurves curves(result);
  std::vector<Breach> breaches;
  for (const auto& [series, curve] : curves.all) {
    // A peer sweeps the sizes once and in order, so its first rows also pay for warming up.
    Breach worst = result.method ? against_larger_sizes(curve) : Breach{};
    for (const Guideline& rule : kGuidelines) {
      if (rule.benchmark != series.benchmark) continue;
      if (Breach breach = curves.against(rule, series); breach.worst.factor > worst.worst.factor)
        worst = std::move(breach);
    }
    // Without an interval, one size alone may have met an interruption.
    const Measurement* const at = worst.worst.at;
    if (at != nullptr && (at->time_low_us || worst.from_bytes != worst.to_bytes))
      breaches.push_back(std::move(worst));
  }
  std::ranges::stable_sort(breaches, std::greater(),
                           [](const Breach& breach) { return breach.worst.factor; });
  breaches.resize(std::min(breaches.size(), kMostTold));
  for (const Breach& breach : breaches)
    findings.push_back(as_finding(breach, result, factor_for_warning(result)));
}

}  // namespace fabmark
