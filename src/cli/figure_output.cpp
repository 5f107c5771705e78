#include "cli/figure_output.hpp"

#include "analysis/compare/conditions.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "render/map.hpp"
#include "render/page/page.hpp"
#include "render/svg/chart_svg.hpp"

namespace fabmark {
namespace {

bool names_a_page(const std::string& path) {
  const std::string ending = lower_case(std::filesystem::path(path).extension().string());
  if (ending != ".html" && ending != ".htm" && ending != ".svg") {
    throw UsageError("cannot write '{}': the name must end in .html for a page or .svg for a figure", path);
  }
  return ending != ".svg";
}

std::string curves_as_svg(std::span<const Contender> sources, std::optional<Figure> figure) {
  std::optional<Quantity> quantity;
  if (figure) quantity = *figure == Figure::latency ? Quantity::latency : Quantity::bandwidth;
  std::vector<Chart> charts;
  for (const ChartPair& pair : plan_charts(sources)) {
    if (const Chart& chart = pair.chart_of(quantity); !chart.curves.empty()) charts.push_back(chart);
  }
  if (charts.empty()) {
    throw UsageError("nothing to draw: no point has a {}",
                     figure == Figure::bandwidth ? "bandwidth" : "time");
  }
  return render_charts_svg(charts, explain_bands(sources), describe_machine_difference(sources));
}

}  // namespace

FigureOutput::FigureOutput(const std::string& path, std::span<const std::string> inputs)
    : is_page_(names_a_page(path)), file_(path) {
  for (const std::string& input : inputs) {
    std::error_code one_is_missing;
    if (std::filesystem::equivalent(path, input == "-" ? "/dev/stdin" : input, one_is_missing)) {
      throw UsageError("cannot write {}: it is one of the inputs", path);
    }
  }
}

void FigureOutput::write(std::span<const Contender> sources, const Comparison* comparison,
                         std::optional<Figure> figure) const {
  if (is_page_) {
    file_.replace(render_page(sources, comparison));
  } else if (comparison != nullptr && figure.value_or(Figure::map) == Figure::map) {
    file_.replace(render_map_svg(*comparison));
  } else if (figure == Figure::map) {
    throw UsageError("a map needs two sides; name the new one with --vs");
  } else {
    file_.replace(curves_as_svg(sources, figure));
  }
}

}  // namespace fabmark
