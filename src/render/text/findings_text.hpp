#pragma once

#include <span>
#include <string>

#include "analysis/findings.hpp"

namespace fabmark {

// Warnings and errors, one a line.
std::string render_warnings(const Findings& findings);
// All of them, each a paragraph no wider than `columns`.
std::string render_findings(const Findings& findings, int columns);

struct FileFinding {
  std::string file;
  Finding finding;
};

std::string findings_json(const std::vector<FileFinding>& findings);
std::string findings_csv(const std::vector<FileFinding>& findings);

}  // namespace fabmark
