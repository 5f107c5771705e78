#include "analysis/broadcast_study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/findings.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

double rate_in(const Measurement* m) { return m != nullptr ? m->bandwidth_mb_s.value_or(0) : 0; }

Finding against_unicast(const BroadcastRow& row) {
  constexpr double kAsGood = 85;
  const double single = 100 * rate_in(row.single) / rate_in(row.unicast);
  const double pipelined = 100 * rate_in(row.pipelined) / rate_in(row.unicast);
  const std::string_view cause =
      single >= kAsGood ? "So it uses the path about as well as plain sends do."
      : pipelined >= kAsGood
          ? "So the gap is the time to start and drain one broadcast, which a stream of sends hides."
      : row.point.series.ranks > 2
          ? "Pipelining does not close the gap, so the algorithm probably sends the message over one link, "
            "or through one memory, more than once; --layer mpi,multicast shows what sending it once would "
            "gain."
          : "Pipelining does not close the gap, so the broadcast probably cuts or copies the message where a "
            "send does not; try another algorithm or segment size.";
  return {"broadcast",
          Severity::info,
          fmt::format("{} reaches {:.0f}% of unicast's {}{}. {}", describe(row.point), single,
                      format_bandwidth(rate_in(row.unicast)),
                      pipelined > 0 ? fmt::format(", and {:.0f}% back to back", pipelined) : "", cause),
          {{"bytes", row.point.bytes}, {"share_of_unicast", significant(single / 100)}}};
}

Finding against_one_alone(const BroadcastRow& row, double percent) {
  const std::string_view cause =
      percent < 90 ? "They share a link or a memory system and also get in each other's way, in queues, "
                     "caches or on shared cores."
      : percent < 120
          ? "One alone already fills a link or a memory system that they share, so each gets a part of it."
          : "One alone does not fill the path.";
  return {"broadcast",
          Severity::info,
          fmt::format("{} moves {} in total, {:.0f}% of what one broadcast moves alone. {}",
                      describe(row.point), format_bandwidth(rate_in(row.single)), percent, cause),
          {{"bytes", row.point.bytes}, {"share_of_one_alone", significant(percent / 100)}}};
}

}  // namespace

std::vector<BroadcastRow> broadcast_study(const Result& result) {
  std::set<std::string_view> names;
  for (const Measurement& m : result.measurements) names.insert(m.point.series.benchmark);
  if (names != std::set<std::string_view>{"bandwidth", "bcast", "bcast-pipelined"}) return {};

  std::map<Point, const Measurement*> by_point;
  for (const Measurement& m : result.measurements) {
    Point point = m.point;
    point.series.variant.erase("window");
    if (!by_point.emplace(point, &m).second) return {};  // one table cannot hold several windows
  }
  const auto find = [&](const Point& point) {
    const auto found = by_point.find(point);
    return found != by_point.end() && rate_in(found->second) > 0 ? found->second : nullptr;
  };
  std::vector<BroadcastRow> rows;
  for (const auto& [point, single] : by_point) {
    if (point.series.benchmark != "bcast") continue;
    Point pipelined = point;
    pipelined.series.benchmark = "bcast-pipelined";
    // Always one pair, over the layer's own sends if it has them.
    Point unicast{{.benchmark = "bandwidth",
                   .layer = point.series.layer,
                   .memory = point.series.memory,
                   .buffers = point.series.buffers,
                   .ranks = 2},
                  point.bytes};
    if (find(unicast) == nullptr) unicast.series.layer = "mpi";
    if (find(unicast) == nullptr) return {};
    rows.push_back({point, find(unicast), single, find(pipelined)});
  }
  return rows;
}

void find_broadcast_gaps(const Result& result, Findings& findings) {
  // For each layer and stream count, the most ranks at the largest size.
  std::map<std::pair<int, std::string>, BroadcastRow> largest;
  for (const BroadcastRow& row : broadcast_study(result)) {
    if (rate_in(row.single) > 0) largest[{row.point.series.streams, row.point.series.layer}] = row;
  }
  for (const auto& [kind, row] : largest) {
    const auto alone = row.single->figures.find("of_one_alone_percent");
    if (kind.first == 1) findings.push_back(against_unicast(row));
    if (alone != row.single->figures.end()) findings.push_back(against_one_alone(row, alone->second));
  }
}

}  // namespace fabmark
