#include "render/text/comparison_text.hpp"

#include <fmt/format.h>

#include "render/letters.hpp"
#include "render/map.hpp"

namespace fabmark {
namespace {

std::string section(std::string_view heading, const auto& items, auto&& line_of) {
  if (items.empty()) return "";
  std::string text = fmt::format("\n{}\n", heading);
  for (const auto& item : items) text += fmt::format("  {}\n", printable(line_of(item)));
  return text;
}

}  // namespace

std::string render_conclusions(const Comparison& comparison) {
  const auto message = [](const auto& item) { return item.message; };
  return section("Changes, worst first", comparison.regions, message) +
         section("Not compared", comparison.unmatched, message) +
         section("Bear in mind", comparison.caveats, std::identity()) + "\n" + printable(comparison.summary) +
         "\n";
}

std::string render_comparison(const Comparison& comparison, int columns, bool colour) {
  const auto line_of = [](const Change& change) {
    return fmt::format("{}: {} -> {}", change.what, change.old_value, change.new_value);
  };
  return fmt::format("old  {}\nnew  {}\n{}\n{}{}", printable(comparison.old_label),
                     printable(comparison.new_label),
                     section("What else differs", comparison.changes, line_of),
                     render_map_text(comparison, columns, colour), render_conclusions(comparison));
}

}  // namespace fabmark
