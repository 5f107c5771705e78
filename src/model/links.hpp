#pragma once

#include <array>
#include <span>

#include "model/result.hpp"
#include "model/units.hpp"

// The figures of the `links` benchmark.
namespace fabmark {

inline constexpr std::string_view kLinksName = "links";
inline constexpr std::uint64_t kLinkPingBytes = 8;
inline constexpr std::uint64_t kUsualLinkStreamBytes = kMiB;

enum class LinkFigure { bandwidth, latency };
inline constexpr std::array kLinkFigures{LinkFigure::bandwidth, LinkFigure::latency};
std::string_view name_of(LinkFigure figure);

// In MB/s or microseconds. Empty where there is none, or none that a measurement could have given.
std::optional<double> figure_of(const Link& link, LinkFigure figure);
void set_figure(Link& link, LinkFigure figure, double value);
// How many times worse `value` is than `other`.
double times_worse(LinkFigure figure, double value, double other);
std::string format_figure(LinkFigure figure, double value);

// A link's figure, which it must have, as a point. `variant` says which link it is.
Measurement link_point(const Link& link, LinkFigure figure, std::uint64_t stream_bytes,
                       std::map<std::string, std::string> variant);
// A point for each figure of each link, with the hosts as the variants `from` and `to`.
std::vector<Measurement> link_points(const Result& result);

}  // namespace fabmark
