// A libFuzzer target for everything that fabmark reads. scripts/fuzz builds and runs it.
#include <cmath>
#include <cstdlib>
#include <set>

#include "formats/input.hpp"
#include "model/error.hpp"
#include "render/text/link_text.hpp"
#include "render/text/result_text.hpp"

namespace {

// What compare and report rely on.
bool is_sound(const fabmark::Result& launch) {
  std::set<fabmark::Point> points;
  for (const fabmark::Measurement& m : launch.measurements) {
    if (!points.insert(m.point).second || m.ok() != (m.time_us || m.time_rank_mean_us)) return false;
    if (m.point.series.ranks.value_or(1) < 1 || m.point.series.streams < 1) return false;
    for (const auto& figure : {m.time_us, m.time_rank_mean_us, m.bandwidth_mb_s, m.bus_bandwidth_mb_s,
                               m.messages_per_s, m.rounding}) {
      if (figure && !(std::isfinite(*figure) && *figure > 0)) return false;
    }
  }
  return !points.empty();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view text(data, size);
  const fabmark::LogHints hints = size % 3 == 0 ? fabmark::LogHints{4, "alltoall"} : fabmark::LogHints{};
  try {
    for (const fabmark::Result& launch : fabmark::parse_results(text, hints)) {
      const bool is_log = text.find("fabmark-result") == std::string_view::npos;
      if (is_log && !is_sound(launch)) std::abort();
      fabmark::render_header(launch);
      fabmark::render_tables(launch);
      fabmark::render_link_maps(launch, 80, false);
    }
  } catch (const fabmark::UsageError&) {
    return 0;
  }
  return 0;
}
