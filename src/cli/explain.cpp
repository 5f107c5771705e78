#include <memory>

#include "cli/inputs.hpp"
#include "cli/screen.hpp"
#include "render/text/findings_text.hpp"
#include "render/text/result_text.hpp"

namespace fabmark {
namespace {

struct ExplainOptions {
  std::vector<std::string> files;
  LogHints hints;
  Format format = Format::table;
};

ExitStatus explain(const ExplainOptions& options) {
  const std::vector<NamedResult> results = read_inputs(options.files, options.hints);
  const std::vector<std::string> titles = render_titles(results);
  std::vector<FileFinding> all;
  ExitStatus status = ExitStatus::fine;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& [file, result] = results[i];
    const Findings findings = with_failures(result, find_all(result));
    if (is_bad_news(result, findings)) status = ExitStatus::bad_news;
    for (const Finding& finding : findings) all.push_back({file, finding});
    if (options.format != Format::table) continue;
    print_output(titles[i] + render_header(result) + "\n" +
                 (findings.empty() ? "Nothing stands out.\n"
                                   : render_findings(findings, Screen::of_output().prose_columns())));
  }
  if (options.format == Format::json) print_output(findings_json(all));
  if (options.format == Format::csv) print_output(findings_csv(all));
  return status;
}

}  // namespace

Action define_explain(Options options) {
  const auto chosen = std::make_shared<ExplainOptions>();
  options.describe("Say in words what a result or a log shows, and what to try",
                   "  fabmark explain result.json\n"
                   "  osu_bw | fabmark explain -\n"
                   "  fabmark explain result.json --format json");
  options.words("FILE", "Result files or logs; - is standard input", chosen->files, true);
  options.format(chosen->format);
  add_log_hints(options, chosen->hints);
  return [chosen] { return explain(*chosen); };
}

}  // namespace fabmark
