#include <memory>

#include "analysis/findings.hpp"
#include "cli/command.hpp"
#include "cli/inputs.hpp"
#include "cli/screen.hpp"
#include "cli/sources.hpp"
#include "formats/csv.hpp"
#include "formats/result_json.hpp"
#include "formats/values.hpp"
#include "render/text/chart_text.hpp"
#include "render/text/findings_text.hpp"
#include "render/text/link_text.hpp"
#include "render/text/result_text.hpp"

namespace fabmark {
namespace {

struct ShowOptions {
  std::vector<std::string> files;
  LogHints hints;
  Format format = Format::table;
  bool plot = false;
};

std::string as_json(const std::vector<NamedResult>& results) {
  if (results.size() == 1) return to_json_text(results.front().result);
  std::string text;
  for (const NamedResult& named : results)
    text += (text.empty() ? "[\n" : ",\n") + to_json_text(named.result);
  return text + "]\n";
}

ExitStatus show(const ShowOptions& options) {
  if (options.plot && options.format != Format::table)
    throw UsageError("--plot cannot be given as csv or json");
  const std::vector<NamedResult> results = read_inputs(options.files, options.hints);

  if (options.format == Format::csv) print_output(to_csv(results));
  if (options.format == Format::json) print_output(escape_unsafe_json(as_json(results)));
  const Screen screen = Screen::of_output();
  ExitStatus status = ExitStatus::fine;
  const std::vector<std::string> titles = render_titles(results);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i].result;
    const std::string& title = titles[i];
    const Findings findings = find_all(result);
    const std::string warnings = render_warnings(findings);
    const std::string errors = render_errors(result);
    if (options.format == Format::table) {
      print_output(title + warnings + render_header(result) + (options.plot ? "" : render_tables(result)) +
                   render_link_maps(result, screen.columns, screen.colour) + errors);
    } else if (!warnings.empty() || !errors.empty()) {
      fmt::print(stderr, "{}{}{}", title, warnings, errors);
    }
    if (is_bad_news(result, findings)) status = ExitStatus::bad_news;
  }
  if (options.plot) {
    print_output(render_plots(sources_by_file(results), screen.columns, screen.colour));
  }
  return status;
}

}  // namespace

Action define_show(Options options) {
  const auto chosen = std::make_shared<ShowOptions>();
  options.describe("Print saved results, or logs of OMB, IMB, nccl-tests and ucx_perftest",
                   "  fabmark show result.json\n"
                   "  fabmark show --ranks 128 slurm-4711.out\n"
                   "  fabmark show --format csv monday.json tuesday.json > both.csv");
  options.words("FILE", "Result files or logs; - is standard input", chosen->files, true);
  options.format(chosen->format);
  options.flag("--plot", "Draw curves in place of tables, with the files overlaid",
               [chosen] { chosen->plot = true; });
  add_log_hints(options, chosen->hints);
  return [chosen] { return show(*chosen); };
}

}  // namespace fabmark
