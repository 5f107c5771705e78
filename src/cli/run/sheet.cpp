#include "cli/run/sheet.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {

void Sheet::add_text(std::string text) {
  lines_.push_back({0, [text = std::move(text)](Figures) { return text; }});
}

void Sheet::add_row(std::vector<Request> points, std::function<std::string(Figures)> write,
                    std::string if_wrong) {
  lines_.push_back({points.size(), std::move(write), std::move(if_wrong)});
  std::ranges::move(points, std::back_inserter(requests_));
}

Plan Sheet::plan(const Placement& placement, int rank) {
  if (requests_.empty()) throw UsageError("these options leave no size to measure");
  return make_plan_of_points(std::exchange(requests_, {}), placement, rank, cases_);
}

std::string Sheet::filled_in(const Result& result) const {
  std::string text;
  auto next_case = cases_.begin();
  for (const Line& line : lines_) {
    std::vector<Measurement> figures;
    figures.reserve(line.points);
    for (std::size_t i = 0; i < line.points; ++i) figures.push_back(result.measurements.at(*next_case++));
    if (std::ranges::all_of(figures, &Measurement::ok))
      text += line.write(figures);
    else if (std::ranges::count(figures, kWrongData, &Measurement::status) > 0)
      text += line.if_wrong;
  }
  return result.complete ? text + ending_ : text;
}

std::string render_omissions(const Result& result) {
  std::string text;
  for (const auto& rows : by_series(result)) {
    std::map<std::string, std::vector<std::string>> sizes;
    for (const Measurement* m : rows) {
      if (m->status.starts_with("skipped")) sizes[m->status].push_back(format_size(m->point.bytes));
    }
    for (const auto& [status, some] : sizes)
      text += fmt::format("note: {} at {} is {}\n", describe(rows.front()->point.series),
                          first_few(some, ", "), status);
  }
  return text;
}

}  // namespace fabmark
