#pragma once

#include <string>
#include <vector>

#include "analysis/comparison.hpp"

// Where each cell of the regression map goes and how large its mark is, for every renderer.
namespace fabmark {

struct MapColumn {
  std::string label;
  std::vector<const Cell*> cells;  // one a row; null where nothing was compared
};

struct MapPanel {
  std::string title;
  std::vector<std::string> rows;
  std::vector<MapColumn> columns;
};

// Beyond this, adjacent sizes share a row, which shows the worst of them.
inline constexpr std::size_t kMostMapRows = 64;

// One panel a rank count, or several where it has more than `most_columns`. They point into `comparison`.
std::vector<MapPanel> lay_out_map(const Comparison& comparison, std::size_t most_columns);

// From 1 to 4, for a change either way of under 50%, and from 50, 100 and 200%.
int mark_size(double ratio);

struct MarkStep {
  int size;
  std::string from;  // "50%"
};

// The sizes that a change above `threshold` can have.
std::vector<MarkStep> mark_steps(double threshold);

// 1 or -1 for a cell that looks slower or faster by more than `threshold`, whatever its verdict; else 0.
int leaning(const Cell& cell, double threshold);

}  // namespace fabmark
