#pragma once

#include "analysis/compare/axis_split.hpp"
#include "cli/command.hpp"
#include "cli/figure_output.hpp"

// What `compare` and `ab` share.
namespace fabmark {

struct ComparingOptions {
  Rules rules;
  std::optional<AxisSplit> between;
  Format format = Format::table;
  std::optional<std::string> figure;

  void add_to(Options& options);
  std::optional<FigureOutput> open_figure(std::span<const std::string> inputs) const;
};

// Prints and draws the comparison of `sides`, and returns the exit status that it calls for.
ExitStatus present(const Comparison& comparison, std::span<const Contender> sides, Format format,
                   const std::optional<FigureOutput>& figure);

}  // namespace fabmark
