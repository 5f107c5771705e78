#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "analysis/findings.hpp"
#include "cli/figure_output.hpp"
#include "cli/inputs.hpp"
#include "cli/sources.hpp"
#include "model/links.hpp"
#include "model/quantities.hpp"
#include "model/text.hpp"
#include "render/letters.hpp"

namespace fabmark {
namespace {

struct ReportOptions : TwoSides {
  std::optional<std::string> output;
  std::optional<Figure> figure;
  std::set<std::string> only;
  Rules rules;
  LogHints hints;
};

Figure parse_figure(std::string_view name) {
  struct Named {
    std::string_view name;
    Figure figure;
  };
  static constexpr std::array<Named, 3> kFigures{
      {{"latency", Figure::latency}, {"bandwidth", Figure::bandwidth}, {"map", Figure::map}}};
  return find_named(kFigures, "figure", name).figure;
}

void keep_benchmarks(std::vector<Contender>& sources, const std::set<std::string>& wanted) {
  std::set<std::string> present;
  for (Contender& source : sources) {
    for (Result& launch : source.launches) {
      for (const Measurement& m : launch.measurements) present.insert(m.point.series.benchmark);
      if (!wanted.contains(std::string(kLinksName))) launch.links.clear();
      std::erase_if(launch.measurements,
                    [&](const Measurement& m) { return !wanted.contains(m.point.series.benchmark); });
    }
  }
  for (const std::string& name : wanted) {
    if (!present.contains(name)) reject_name("benchmark", name, {present.begin(), present.end()});
  }
}

std::optional<Comparison> comparison_for(const std::vector<Contender>& sources, const ReportOptions& options,
                                         bool is_page) {
  if (sources.size() != 2) return std::nullopt;
  const bool was_asked_for = !options.new_files.empty() || options.figure == Figure::map;
  if (was_asked_for) return compare(sources[0], sources[1], options.rules);
  if (!is_page) return std::nullopt;
  try {
    return compare(sources[0], sources[1], options.rules);
  } catch (const UsageError& error) {
    // Two files with no point in common are still worth drawing.
    fmt::print(stderr, "note: the page has no map: {}\n", printable(error.what()));
    return std::nullopt;
  }
}

ExitStatus write_report(const ReportOptions& options) {
  if (!options.output) throw UsageError("name the file to write with -o, as in: -o report.html");
  const FigureOutput output(*options.output, options.all());
  if (options.figure && output.is_page()) {
    throw UsageError("--figure chooses what an .svg file shows; an .html page shows everything");
  }

  std::vector<Contender> sources = options.new_files.empty()
                                       ? sources_by_file(read_inputs(options.old_files, options.hints))
                                       : options.read(options.hints);
  if (!options.only.empty()) keep_benchmarks(sources, options.only);

  const std::optional<Comparison> comparison = comparison_for(sources, options, output.is_page());
  output.write(sources, comparison ? &*comparison : nullptr, options.figure);
  // A figure has no summary to say so.
  for (const Contender& source : sources) {
    if (std::ranges::any_of(source.launches,
                            [](const Result& launch) { return is_bad_news(launch, find_all(launch)); })) {
      fmt::print(stderr, "warning: {} holds a run that failed or is incomplete; fabmark show says why\n",
                 printable(source.label));
    }
  }
  fmt::print(stderr, "Wrote {}\n", printable(output.name()));
  return ExitStatus::fine;
}

}  // namespace

Action define_report(Options options) {
  using Text = const std::string&;
  const auto chosen = std::make_shared<ReportOptions>();
  options.describe("Draw results as one HTML page or one SVG figure",
                   "  fabmark report result.json -o report.html\n"
                   "  fabmark report old-*.json --vs new-*.json -o report.html    with the regression map\n"
                   "  fabmark report a.json b.json --only allreduce --figure bandwidth -o allreduce.svg");
  options.words("FILE", "Result files or logs, drawn together; - is standard input", chosen->old_files, true);
  options.words("--vs", "The new results, to compare with FILE; several files on a side are repeats",
                chosen->new_files, false);
  options.value("-o,--output", "FILE", "A page if it ends in .html, a figure if in .svg",
                [chosen](Text path) { chosen->output = path; });
  options.list("--only", "BENCHMARKS", "Leave out all other benchmarks",
               [chosen](Text name) { chosen->only.insert(name); });
  options.value("--figure", "WHAT", "What an .svg shows: latency, bandwidth or map",
                [chosen](Text name) { chosen->figure = parse_figure(name); });
  options.value("--threshold", "PERCENT", "The least change that counts in the map (10%)",
                [chosen](Text share) { chosen->rules.threshold = parse_percentage(share); });
  add_log_hints(options, chosen->hints);
  return [chosen] { return write_report(*chosen); };
}

}  // namespace fabmark
