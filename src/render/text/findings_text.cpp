#include "render/text/findings_text.hpp"

#include <fmt/format.h>

#include "formats/values.hpp"
#include "model/text.hpp"
#include "render/letters.hpp"

namespace fabmark {
namespace {

constexpr auto kFindingFields = [](const FileFinding& one, auto&& visit) {
  visit("id", one.finding.id);
  visit("severity", name_of(one.finding.severity));
  visit("message", one.finding.message);
  visit("file", one.file);
};

}  // namespace

std::string render_warnings(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::info) continue;
    text += fmt::format("{}: {}\n", name_of(finding.severity), printable(finding.message));
  }
  return text;
}

std::string render_findings(const Findings& findings, int columns) {
  std::string text;
  for (const Finding& finding : findings) {
    const std::string whole =
        fmt::format("{} [{}] {}", name_of(finding.severity), finding.id, finding.message);
    text += fmt::format("{}\n", fmt::join(wrap_words(whole, std::max(columns - 4, 20)), "\n    "));
  }
  return text;
}

std::string findings_json(const std::vector<FileFinding>& findings) {
  const auto with_details = [](const FileFinding& one, auto&& visit) {
    kFindingFields(one, visit);
    for (const auto& detail : one.finding.details) {
      std::visit([&](const auto& value) { visit(detail.first, value); }, detail.second);
    }
  };
  return fmt::format("{{\n  \"findings\": {}\n}}\n", json_objects(findings, with_details));
}

std::string findings_csv(const std::vector<FileFinding>& findings) {
  return csv_table(findings, kFindingFields);
}

}  // namespace fabmark
