#include "probe/protocols.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>

#include "model/path_words.hpp"
#include "probe/eager_search.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

using namespace std::chrono_literals;

// Trials that are begun only if they can be expected to end in time.
class TimedTrials {
 public:
  TimedTrials(ProbePair& pair, ProbeClock::time_point deadline) : pair_(pair), deadline_(deadline) {}

  std::optional<bool> is_eager(SendKind kind, std::uint64_t bytes, bool patient) {
    const auto start = ProbeClock::now();
    const ProbeClock::duration expected = last_time_ * (bytes > 3 * last_bytes_ / 2 ? 2 : 1);
    const ProbeClock::duration patience = patient ? 500us + expected : 0us;
    if (start + expected + patience > deadline_) return std::nullopt;
    const std::optional<bool> eager = pair_.is_eager(kind, bytes, patience, deadline_);
    if (!patient && bytes > 0) {
      last_time_ = ProbeClock::now() - start;
      last_bytes_ = bytes;
    }
    return eager;
  }

 private:
  ProbePair& pair_;
  ProbeClock::time_point deadline_;
  ProbeClock::duration last_time_{};
  std::uint64_t last_bytes_ = 0;
};

// Page faults, and the times that this thread lost its core.
long count_upsets() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_nivcsw;
}

// The median latency of each size. They take turns, so that a change in the machine touches all alike. A
// round with an upset does not count: until a library has touched all of its buffers, it is up to 20 times
// slower.
std::vector<std::optional<double>> latencies_us(ProbePair& pair, SendKind kind,
                                                const std::vector<std::uint64_t>& sizes,
                                                ProbeClock::time_point deadline) {
  constexpr std::size_t kFewestRounds = 7;
  constexpr std::size_t kMostRounds = 25;
  constexpr double kBatchUs = 20;
  const auto enough_at = ProbeClock::now() + 2ms;
  std::vector<std::vector<double>> samples(sizes.size());
  std::vector<double> round(sizes.size());
  int trips = 1;
  ProbeClock::duration last_batch{};
  while (samples.front().size() < (ProbeClock::now() < enough_at ? kMostRounds : kFewestRounds)) {
    const long upsets = count_upsets();
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const auto start = ProbeClock::now();
      if (start + last_batch > deadline) return std::vector<std::optional<double>>(sizes.size());
      round[i] = pair.latency_us(kind, sizes[i], trips);
      last_batch = ProbeClock::now() - start;
    }
    trips = std::clamp(static_cast<int>(kBatchUs / round.front()), 1, 2 * trips + 8);
    if (count_upsets() != upsets) continue;
    for (std::size_t i = 0; i < sizes.size(); ++i) samples[i].push_back(round[i]);
  }
  std::vector<std::optional<double>> medians(sizes.size());
  std::ranges::transform(samples, medians.begin(), [](auto& times) { return significant(median(times)); });
  return medians;
}

const char* mode_of(SendKind kind) { return kind == SendKind::blocking ? "blocking" : "nonblocking"; }

std::string describe_unsettled(SendKind kind, const EagerBounds& bounds) {
  const char* const sends = kind == SendKind::blocking ? "blocking" : "non-blocking";
  if (bounds.settled) return fmt::format("even an empty {} send waited for its receive", sends);
  std::string text = fmt::format("the probe of {} sends ran out of time", sends);
  if (bounds.eager > 0) text += fmt::format(", having found them eager up to {}", format_size(*bounds.eager));
  return text;
}

void find_eager_limits(ProbePair& pair, ProbeClock::time_point deadline, Path& path) {
  TimedTrials trials(pair, deadline);
  std::optional<std::uint64_t> expected;
  // Non-blocking sends come first, because their sender can give way on a shared core.
  for (const SendKind kind : {SendKind::nonblocking, SendKind::blocking}) {
    const EagerBounds bounds = search_eager_limit(
        [&](std::uint64_t bytes, bool patient) { return trials.is_eager(kind, bytes, patient); }, expected);
    if (!bounds.settled || !bounds.eager) {
      path.evidence[evidence::kEagerDoubt] = describe_unsettled(kind, bounds);
      return;
    }
    expected = bounds.eager;
    path.eager_limits.insert(path.eager_limits.begin(),
                             {.mode = mode_of(kind),
                              .bytes = bounds.waits ? bounds.eager : std::nullopt,
                              .searched_up_to = bounds.waits.value_or(*bounds.eager)});
  }
}

}  // namespace

void probe_protocols(ProbePair& pair, bool timeable, ProbeClock::time_point deadline, Path& path) {
  const auto start = ProbeClock::now();
  if (timeable)
    path.zero_byte_latency_us =
        latencies_us(pair, SendKind::blocking, {0}, start + (deadline - start) / 4).front();
  find_eager_limits(pair, deadline, path);
  for (EagerLimit& limit : path.eager_limits) {
    if (!timeable || !limit.bytes) continue;
    const SendKind kind =
        limit.mode == mode_of(SendKind::blocking) ? SendKind::blocking : SendKind::nonblocking;
    const auto times = latencies_us(pair, kind, {*limit.bytes, *limit.bytes + 1}, deadline);
    limit.time_below_us = times.front();
    limit.time_above_us = times.back();
  }
}

}  // namespace fabmark
