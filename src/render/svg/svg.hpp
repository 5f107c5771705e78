#pragma once

#include <span>
#include <string>
#include <string_view>

namespace fabmark {

// Text that stays text between tags, or in a quoted attribute, of HTML and SVG.
std::string escape(std::string_view text);

// A figure's unit, with the micro sign that the terminal goes without.
std::string typeset(std::string quantity);

// The width of a letter at the figures' usual size, with room for the widest of the usual fonts.
inline constexpr double kLetterWidth = 6.9;
inline constexpr double kLineHeight = 18;

// SVG elements, in a box whose top left corner is the origin.
struct Drawing {
  double width = 0;
  double height = 0;
  std::string elements;
};

std::string svg_text(double x, double y, std::string_view style, std::string_view text);
// Nothing if `outline` is empty.
std::string svg_path(std::string_view style, std::string_view outline);
std::string svg_box(double x, double y, double width, double height);

// `text` in lines. Its letters are `scale` times the usual size.
Drawing paragraph(std::string_view text, std::string_view style, double width, double scale = 1);
// Side by side, in as many rows as `width` demands. With a width of 0, one below the other.
Drawing flow(std::span<const Drawing> parts, double width, double gap_across, double gap_down);

// For a page, which supplies the styles.
std::string inline_svg(const Drawing& drawing, std::string_view name);
// A file of its own, on white.
std::string svg_file(const Drawing& drawing, std::string_view name);

}  // namespace fabmark
