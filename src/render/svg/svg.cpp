#include "render/svg/svg.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "render/assets.hpp"
#include "render/letters.hpp"

namespace fabmark {

std::string escape(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  std::string escaped;
  for (const char letter : printable(text)) {
    if (!kSpecial.contains(letter)) {
      escaped += letter;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return escaped;
}

std::string typeset(std::string quantity) {
  if (quantity.ends_with(" us")) quantity.replace(quantity.size() - 2, 1, "µ");
  return quantity;
}

std::string svg_text(double x, double y, std::string_view style, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", x, y, style, escape(text));
}

std::string svg_path(std::string_view style, std::string_view outline) {
  return outline.empty() ? "" : fmt::format(R"(<path class="{}" d="{}"/>)", style, outline);
}

std::string svg_box(double x, double y, double width, double height) {
  return fmt::format("M{:g} {:g}h{:g}v{:g}h{:g}z", x, y, width, height, -width);
}

Drawing paragraph(std::string_view text, std::string_view style, double width, double scale) {
  Drawing drawing;
  for (const std::string& line : wrap_words(text, static_cast<int>(width / (kLetterWidth * scale)))) {
    drawing.elements += svg_text(0, drawing.height + 0.72 * kLineHeight * scale, style, line);
    drawing.width = std::max(drawing.width, width_of(line) * kLetterWidth * scale);
    drawing.height += kLineHeight * scale;
  }
  return drawing;
}

Drawing flow(std::span<const Drawing> parts, double width, double gap_across, double gap_down) {
  Drawing whole;
  double x = 0;
  double y = 0;
  for (const Drawing& part : parts) {
    if (part.height == 0) continue;
    if (x > 0 && x + part.width > width) {
      x = 0;
      y = whole.height + gap_down;
    }
    whole.elements += fmt::format("<g transform=\"translate({:.0f} {:.0f})\">{}</g>\n", x, y, part.elements);
    whole.width = std::max(whole.width, x + part.width);
    whole.height = std::max(whole.height, y + part.height);
    x += part.width + std::max(gap_across, 1.0);
  }
  return whole;
}

std::string inline_svg(const Drawing& drawing, std::string_view name) {
  return fmt::format(
      R"(<svg class="figure" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" role="group" )"
      R"(aria-label="{2}">{3}</svg>)",
      drawing.width, drawing.height, escape(name), drawing.elements);
}

std::string svg_file(const Drawing& drawing, std::string_view name) {
  constexpr double kMargin = 16;
  return fmt::format(R"svg(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" class="figure" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}">
<title>{2}</title>
<style>{3}</style>
<rect class="paper" width="{0:.0f}" height="{1:.0f}"/>
<g transform="translate({4} {4})">
{5}</g>
</svg>
)svg",
                     drawing.width + 2 * kMargin, drawing.height + 2 * kMargin, escape(name),
                     assets::kFigureCss, kMargin, drawing.elements);
}

}  // namespace fabmark
