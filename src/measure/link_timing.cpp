#include "measure/link_timing.hpp"

#include <algorithm>
#include <cmath>

#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

struct LinkPace {
  double shortest_timing_ns;
  int timings;
  double quantile;  // of the timings, that is the figure
  int widest_window;
};

// A stream must outlast the buffers on its way, and a shaper's burst.
constexpr LinkPace kStreamPace{10 * kMillisecond, 3, 0.5, 64};
// Another process on a rank's core can hold up most pings many times over, but leaves some alone.
constexpr LinkPace kPingPace{200 * kMicrosecond, 20, 0, 1};

}  // namespace

LinkReading time_link(LinkCaseMaker make_case, const LinkEnd& end, Venue& venue, const Buffers& buffers) {
  const LinkPace pace = end.figure == LinkFigure::latency ? kPingPace : kStreamPace;
  Gate gate(venue.channel);
  LinkReading reading{};
  // Links differ by orders of magnitude, so each finds how many messages fill a timing.
  for (int messages = 1;;) {
    const int window = std::min(messages, pace.widest_window);
    const int batch = (messages + window - 1) / window;
    const Case one = make_case(end, window);
    const std::unique_ptr<Operation> operation = one.make_operation(venue);
    Workspace workspace(one, *operation, buffers, false, 0, 0);
    const auto measure_ns = [&](int timings) {
      std::vector<Timed> timed(timings);
      workspace.time(gate, batch, timed);
      std::vector<double> times(timings);
      std::ranges::transform(timed, times.begin(),
                             [](Timed t) { return static_cast<double>(t.end - t.begin); });
      // Only the end that starts sees the whole of an operation.
      return static_cast<double>(
          venue.channel.largest(end.starts ? std::llround(quantile(times, pace.quantile)) : 1));
    };

    double time_ns = measure_ns(1);  // also warms up
    if (time_ns >= pace.shortest_timing_ns) time_ns = measure_ns(pace.timings);
    if (const auto mismatch = workspace.finish(); !reading.mismatch) reading.mismatch = mismatch;
    if (time_ns >= pace.shortest_timing_ns) {
      const double time_us = time_ns / 1e3 / batch / one.accounting.time_divisor;
      reading.value = end.figure == LinkFigure::latency ? time_us : one.accounting.bytes / time_us;
      return reading;
    }
    const double growth = std::min(1.25 * pace.shortest_timing_ns / time_ns, 100.0);
    messages = static_cast<int>(std::ceil(window * batch * growth));
  }
}

}  // namespace fabmark
