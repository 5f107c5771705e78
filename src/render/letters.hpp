#pragma once

#include <string>
#include <string_view>
#include <vector>

// Fitting a user's text into a figure. Widths are in terminal columns, where an East Asian letter takes two.
namespace fabmark {

// Text from a file or a host as valid UTF-8 without control or bidirectional formatting characters, so
// that it cannot drive a terminal, reorder a line or break XML.
std::string printable(std::string_view text);

int width_of(std::string_view text);
// With "..." in place of its middle, if it is wider than `width`.
std::string shorten(std::string_view text, int width);
// Lines of at most `width`, broken at spaces, and inside a word that is wider.
std::vector<std::string> wrap_words(std::string_view text, int width);

}  // namespace fabmark
