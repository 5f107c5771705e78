#include "cli/comparing.hpp"

#include "cli/screen.hpp"
#include "model/quantities.hpp"
#include "render/comparison_data.hpp"
#include "render/text/comparison_text.hpp"

namespace fabmark {

void ComparingOptions::add_to(Options& options) {
  using Text = const std::string&;
  options.value("--threshold", "PERCENT", "The least change that counts (10%)",
                [this](Text text) { rules.threshold = parse_percentage(text); });
  options.value("--between", "AXIS=OLD,NEW", "Set two values of one axis against each other",
                [this](Text text) {
                  between = AxisSplit::parse(text);
                  rules.is_axis_split = true;
                });
  options.value("-o,--output", "FILE", "Also draw the map as .svg, or the whole report as .html",
                [this](Text text) { figure = text; });
  options.format(format);
}

std::optional<FigureOutput> ComparingOptions::open_figure(std::span<const std::string> inputs) const {
  return figure ? std::make_optional<FigureOutput>(*figure, inputs) : std::nullopt;
}

ExitStatus present(const Comparison& comparison, std::span<const Contender> sides, Format format,
                   const std::optional<FigureOutput>& figure) {
  const Screen screen = Screen::of_output();
  if (format == Format::table) print_output(render_comparison(comparison, screen.columns, screen.colour));
  if (format == Format::json) print_output(comparison_json(comparison));
  if (format == Format::csv) {
    print_output(comparison_csv(comparison));
    fmt::print(stderr, "{}", render_conclusions(comparison));
  }
  if (figure) figure->write(sides, &comparison);
  // Missing evidence is neither a pass nor a regression.
  if (comparison.outcome == ComparisonOutcome::inconclusive) return ExitStatus::unusable;
  return comparison.is_bad_news() ? ExitStatus::bad_news : ExitStatus::fine;
}

}  // namespace fabmark
