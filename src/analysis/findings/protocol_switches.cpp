#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings.hpp"
#include "analysis/findings/path_text.hpp"
#include "model/path_words.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

// One limit, or those of both modes where they are the same.
using Limits = std::vector<const EagerLimit*>;

bool is_blocking(const EagerLimit& limit) { return limit.mode == "blocking"; }

// The curves between two ranks that take this path with this kind of send.
std::vector<Series> curves_of(const Result& result, const Path& path, const EagerLimit& limit) {
  std::vector<Series> curves;
  for (const auto& measurements : by_series(result)) {
    const Measurement& first = *measurements.front();
    const Series& series = first.point.series;
    const bool streams = series.benchmark == "bandwidth" || series.benchmark == "bi-bandwidth";
    const bool blocks = !streams && series.mode == "blocking";
    if ((streams || series.benchmark == "latency") && series.layer == "mpi" && series.memory == "host" &&
        blocks == is_blocking(limit) && (first.hosts > 1) == path.across_hosts) {
      curves.push_back(series);
    }
  }
  return curves;
}

std::string describe_step(const Limits& limits) {
  std::string text;
  for (const EagerLimit* limit : limits) {
    if (!limit->time_below_us || !limit->time_above_us) continue;
    const std::string step =
        fmt::format("from {} to {}", format_time(*limit->time_below_us), format_time(*limit->time_above_us));
    const bool plain = limits.size() == 1 || is_blocking(*limit);
    text += text.empty() ? fmt::format(", and the {}latency goes {}", plain ? "" : "non-blocking ", step)
                         : fmt::format(" (non-blocking, {})", step);
  }
  return text;
}

Finding describe_switch(const Result& result, const Path& path, const Limits& limits) {
  const EagerLimit& first = *limits.front();
  const std::string sends = fmt::format("{} sends {}",
                                        limits.size() > 1    ? "Blocking and non-blocking"
                                        : is_blocking(first) ? "Blocking"
                                                             : "Non-blocking",
                                        describe_ends(result.circumstances, path));
  Finding finding{"protocol-switch", Severity::info};
  finding.details["mode"] = limits.size() > 1 ? "both" : first.mode;
  if (!first.bytes) {
    finding.message = fmt::format(
        "{} finished before the receive was posted at every size tried, up to {}: no "
        "protocol switch was found.",
        sends, format_size(first.searched_up_to));
    return finding;
  }
  finding.message =
      fmt::format("{} are eager up to {} B, as measured; one byte more waits for the receiver{}.", sends,
                  *first.bytes, describe_step(limits));
  finding.details["bytes"] = *first.bytes;
  if (const std::string setting = evidence_of(path, evidence::kEagerSetting); !setting.empty()) {
    finding.message += fmt::format(" {} moves the switch.", setting);
    finding.details["setting"] = setting;
  }
  CurveMark mark{.bytes = *first.bytes, .label = "eager limit"};
  for (const EagerLimit* limit : limits)
    std::ranges::copy(curves_of(result, path, *limit), std::back_inserter(mark.series));
  if (!mark.series.empty()) finding.mark = std::move(mark);
  return finding;
}

}  // namespace

void find_protocol_switches(const Result& result, Findings& findings) {
  for (const Path& path : result.circumstances.paths) {
    const auto add = [&](Finding finding) {
      finding.details["scope"] = scope_of(path);
      findings.push_back(std::move(finding));
    };
    std::vector<Limits> groups;
    for (const EagerLimit& limit : path.eager_limits) {
      if (groups.empty() || groups.back().front()->bytes != limit.bytes) groups.emplace_back();
      groups.back().push_back(&limit);
    }
    for (const Limits& limits : groups) add(describe_switch(result, path, limits));
    if (const std::string doubt = evidence_of(path, evidence::kEagerDoubt); !doubt.empty()) {
      add({"protocol-switch", Severity::info,
           fmt::format("The {}eager limit {} is unknown: {}.", groups.empty() ? "" : "other ",
                       describe_ends(result.circumstances, path), doubt)});
    }
  }
}

}  // namespace fabmark
