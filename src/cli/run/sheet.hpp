#pragma once

#include "benchmarks/planning/request.hpp"
#include "model/error.hpp"

namespace fabmark {

// Output in another tool's layout, with blanks that a run fills in.
class Sheet {
 public:
  using Figures = std::span<const Measurement>;

  void add_text(std::string text);
  // Text that is left out if the run is incomplete.
  void add_ending(std::string text) { ending_ = std::move(text); }
  // Each request is for one point. The row is left out unless all have a figure; or it is `if_wrong`, if one
  // has wrong data.
  void add_row(std::vector<Request> points, std::function<std::string(Figures)> write,
               std::string if_wrong = "");

  Plan plan(const Placement& placement, int rank);
  std::string filled_in(const Result& result) const;

 private:
  struct Line {
    std::size_t points;
    std::function<std::string(Figures)> write;
    std::string if_wrong;
  };

  std::vector<Line> lines_;
  std::string ending_;
  std::vector<Request> requests_;
  std::vector<std::size_t> cases_;  // of each request
};

// Why points have no figure, a line for each series and reason.
std::string render_omissions(const Result& result);

}  // namespace fabmark
