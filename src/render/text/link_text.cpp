#include "render/text/link_text.hpp"

#include <algorithm>
#include <set>

#include "render/letters.hpp"
#include "render/link_grid.hpp"
#include "render/text/ink.hpp"

namespace fabmark {
namespace {

constexpr int kWidestHostLabel = 16;
constexpr int kLinkFigureWidth = 9;  // "1.25 GB/s"

struct LinkMark {
  char sign;
  Ink ink;
};

// By shade.
constexpr std::array<LinkMark, 4> kLinkMarks{
    {{'.', Ink::faint}, {'o', Ink::yellow}, {'?', Ink::magenta}, {'#', Ink::red}}};

class LinkMapText {
 public:
  LinkMapText(const LinkGrid& grid, int columns, bool colour)
      : grid_(grid), columns_(columns), colour_(colour) {
    for (int line = 0; line < grid.side(); ++line) {
      labels_.push_back(shorten(grid.label(line), kWidestHostLabel));
      label_width_ = std::max(label_width_, width_of(labels_.back()));
    }
    const int cell = 4 + std::max(kLinkFigureWidth, label_width_);
    has_figures_ = grid.hosts_per_tile() == 1 && 2 + label_width_ + grid.side() * cell <= columns;
    cell_width_ = has_figures_ ? cell : 2;
  }

  std::string text() {
    const LinkRanking& ranking = grid_.ranking();
    const Link& worst = *ranking.all().front();
    std::string text = fmt::format("\n{} of links\n", name_of(ranking.figure())) +
                       prose(fmt::format("{} The worst is {} {}.", grid_.caption(), ranking.text(worst),
                                         grid_.route(worst))) +
                       heading();
    for (int row = 0; row < grid_.side(); ++row) {
      std::string line =
          "  " + aligned(labels_[row], label_width_) + (has_figures_ ? "" : fmt::format(" {:2}", row + 1));
      for (int column = 0; column < grid_.side(); ++column) line += cell(grid_.at(row, column));
      text += ended(line);
    }
    std::string legend;
    for (const LinkGrid::Shade shade : shown_) {
      legend += fmt::format("{}{} {}", legend.empty() ? "" : "; ", mark_of(shade).sign, grid_.meaning(shade));
    }
    return text + prose(legend);
  }

 private:
  static LinkMark mark_of(LinkGrid::Shade shade) { return kLinkMarks.at(static_cast<std::size_t>(shade)); }
  static std::string aligned(const std::string& text, int width) {
    return std::string(std::max(0, width - width_of(text)), ' ') + text;
  }

  std::string prose(const std::string& sentences) const {
    std::string text;
    for (const std::string& line : wrap_words(sentences, std::max(columns_ - 2, 20)))
      text += "  " + line + '\n';
    return text;
  }

  // Without room for names, every fourth column has the number of its row.
  std::string heading() const {
    std::string line(2 + label_width_ + (has_figures_ ? 0 : 3), ' ');
    for (int column = 0; column < grid_.side(); column += has_figures_ ? 1 : 4) {
      line += has_figures_ ? aligned(labels_[column] + "  ", cell_width_) : fmt::format(" {:<7}", column + 1);
    }
    return ended(line);
  }

  std::string cell(const Link* link) {
    if (link == nullptr) return aligned("", cell_width_);
    const LinkGrid::Shade shade = grid_.shade(*link);
    const LinkMark mark = mark_of(shade);
    const std::string figure = has_figures_ ? grid_.ranking().text(*link) + " " : "";
    if (has_figures_ && shade == LinkGrid::Shade::usual) return aligned(figure + " ", cell_width_);
    shown_.insert(shade);
    return inked(aligned(figure + mark.sign, cell_width_), mark.ink, colour_);
  }

  const LinkGrid& grid_;
  int columns_;
  bool colour_;
  std::vector<std::string> labels_;
  int label_width_ = 0;
  bool has_figures_;  // or only a sign for each link
  int cell_width_;
  std::set<LinkGrid::Shade> shown_;
};

}  // namespace

std::string render_link_maps(const Result& result, int columns, bool colour) {
  if (result.links.empty()) return "";
  const int most_side = std::clamp((columns - kWidestHostLabel - 5) / 2, 8, 32);
  std::string text;
  for (const LinkFigure figure : kLinkFigures) {
    const LinkGrid grid(result, figure, most_side);
    if (!grid.ranking().all().empty()) text += LinkMapText(grid, columns, colour).text();
  }
  return text;
}

}  // namespace fabmark
