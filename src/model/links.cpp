#include "model/links.hpp"

#include <algorithm>

namespace fabmark {

std::string_view name_of(LinkFigure figure) {
  return figure == LinkFigure::latency ? "latency" : "bandwidth";
}

std::optional<double> figure_of(const Link& link, LinkFigure figure) {
  const double value = (figure == LinkFigure::latency ? link.latency_us : link.bandwidth_mb_s).value_or(0);
  return value > 1e-9 && value < 1e15 ? std::optional(value) : std::nullopt;
}

void set_figure(Link& link, LinkFigure figure, double value) {
  (figure == LinkFigure::latency ? link.latency_us : link.bandwidth_mb_s) = significant(value);
}

double times_worse(LinkFigure figure, double value, double other) {
  return figure == LinkFigure::latency ? value / other : other / value;
}

std::string format_figure(LinkFigure figure, double value) {
  return figure == LinkFigure::latency ? format_time(value) : format_bandwidth(value);
}

Measurement link_point(const Link& link, LinkFigure figure, std::uint64_t stream_bytes,
                       std::map<std::string, std::string> variant) {
  const Series series{.benchmark = std::string(kLinksName), .ranks = 2, .variant = std::move(variant)};
  if (figure == LinkFigure::latency)
    return {.point = {series, kLinkPingBytes}, .time_us = link.latency_us, .hosts = 2};
  return {.point = {series, stream_bytes},
          .time_us = significant(static_cast<double>(stream_bytes) / link.bandwidth_mb_s.value_or(0)),
          .bandwidth_mb_s = link.bandwidth_mb_s,
          .hosts = 2};
}

std::vector<Measurement> link_points(const Result& result) {
  if (result.links.empty()) return {};
  // The points that sum the links up say what size was streamed.
  const auto streamed = std::ranges::find_if(result.measurements, [](const Measurement& m) {
    return m.point.series.benchmark == kLinksName && m.bandwidth_mb_s;
  });
  const std::uint64_t bytes =
      streamed != result.measurements.end() ? streamed->point.bytes : kUsualLinkStreamBytes;
  const auto hosts = result.circumstances.hosts();
  std::vector<Measurement> points;
  for (const Link& link : result.links) {
    for (const LinkFigure figure : {LinkFigure::latency, LinkFigure::bandwidth}) {
      if (!figure_of(link, figure)) continue;
      points.push_back(
          link_point(link, figure, bytes, {{"from", hosts[link.from].first}, {"to", hosts[link.to].first}}));
    }
  }
  return points;
}

}  // namespace fabmark
