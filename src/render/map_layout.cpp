#include "render/map_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "model/units.hpp"

namespace fabmark {
namespace {

constexpr std::array kMarkGrowsAt{0.5, 1.0, 2.0};

double change_either_way(double ratio) { return std::max(ratio, 1 / ratio) - 1; }

auto badness(const Cell& cell) {
  return std::tuple(cell.verdict == Verdict::slower, cell.verdict == Verdict::faster,
                    cell.verdict == Verdict::unsure, change_either_way(cell.ratio));
}

// Columns that still hold all their cells, in no rows. A variant is named only where it tells two apart.
std::vector<MapColumn> label_columns(const std::vector<const Cell*>& cells) {
  std::vector<MapColumn> columns;
  std::map<std::string, std::set<decltype(Series::variant)>> variants;
  for (const Cell* cell : cells) {
    const Series& series = cell->point.series;
    if (columns.empty() || columns.back().cells.front()->point.series != series) {
      columns.emplace_back();
      variants[series.benchmark].insert(series.variant);
    }
    columns.back().cells.push_back(cell);
  }
  for (MapColumn& column : columns) {
    Series series = column.cells.front()->point.series;
    series.ranks.reset();
    if (variants[series.benchmark].size() == 1) series.variant.clear();
    column.label = describe(series);
  }
  return columns;
}

MapPanel put_in_rows(std::string title, std::span<const MapColumn> columns) {
  std::vector<std::uint64_t> sizes;
  for (const MapColumn& column : columns) {
    for (const Cell* cell : column.cells) sizes.push_back(cell->point.bytes);
  }
  std::ranges::sort(sizes);
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());

  const std::size_t per_row = (sizes.size() + kMostMapRows - 1) / kMostMapRows;
  MapPanel panel{std::move(title)};
  if (per_row > 1) panel.title += fmt::format(", worst of {} sizes a row", per_row);
  for (std::size_t first = 0; first < sizes.size(); first += per_row) {
    panel.rows.push_back((per_row > 1 ? "from " : "") + format_size(sizes[first]));
  }
  for (const MapColumn& column : columns) {
    std::vector<const Cell*> rows(panel.rows.size());
    for (const Cell* cell : column.cells) {
      const auto position = std::ranges::lower_bound(sizes, cell->point.bytes) - sizes.begin();
      const Cell*& shown = rows[position / per_row];
      if (shown == nullptr || badness(*cell) > badness(*shown)) shown = cell;
    }
    panel.columns.push_back({column.label, std::move(rows)});
  }
  return panel;
}

}  // namespace

std::vector<MapPanel> lay_out_map(const Comparison& comparison, std::size_t most_columns) {
  std::map<std::optional<int>, std::vector<const Cell*>> by_ranks;
  for (const Cell& cell : comparison.cells) by_ranks[cell.point.series.ranks].push_back(&cell);

  std::vector<MapPanel> panels;
  for (const auto& [ranks, cells] : by_ranks) {
    const std::vector<MapColumn> columns = label_columns(cells);
    const std::size_t parts = (columns.size() + most_columns - 1) / most_columns;
    for (std::size_t part = 0; part < parts; ++part) {
      std::string title = ranks ? counted(*ranks, "rank") : "ranks unknown";
      if (parts > 1) title += fmt::format(" ({} of {})", part + 1, parts);
      const auto start = [&](std::size_t of) { return columns.begin() + of * columns.size() / parts; };
      panels.push_back(put_in_rows(title, {start(part), start(part + 1)}));
    }
  }
  return panels;
}

int mark_size(double ratio) {
  // The slack keeps a ratio of exactly a third, say, from falling short by rounding.
  const double change = change_either_way(ratio) + 1e-9;
  return 1 + static_cast<int>(std::ranges::upper_bound(kMarkGrowsAt, change) - kMarkGrowsAt.begin());
}

std::vector<MarkStep> mark_steps(double threshold) {
  std::vector<MarkStep> steps;
  const auto add = [&](double share) {
    steps.push_back({mark_size(1 + share), fmt::format("{:g}%", 100 * share)});
  };
  add(threshold);
  for (const double share : kMarkGrowsAt) {
    if (mark_size(1 + share) > steps.back().size) add(share);
  }
  return steps;
}

int leaning(const Cell& cell, double threshold) {
  if (change_either_way(cell.ratio) <= threshold) return 0;
  return cell.ratio > 1 ? 1 : -1;
}

}  // namespace fabmark
