#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "render/chart.hpp"

// The sections of the page, and the pieces that they are made of. All strings here are HTML, already escaped.
namespace fabmark {

struct PageContent {
  std::span<const Contender> sources;
  const Comparison* comparison;  // may be null
  std::vector<ChartPair> charts;
};

// Each gives the body of a section, or nothing if it has nothing to say. page.cpp lists them.
std::string summary_section(const PageContent& content);
std::string map_section(const PageContent& content);
std::string broadcast_section(const PageContent& content);
std::string layers_section(const PageContent& content);
std::string links_section(const PageContent& content);
std::string key_figures_section(const PageContent& content);
std::string curves_section(const PageContent& content);
std::string further_figures_section(const PageContent& content);
std::string circumstances_section(const PageContent& content);

// A warning if the machine differed between the sources; otherwise empty.
std::string render_machine_warning(const PageContent& content);

// A list whose items past `most_shown` open on request. Nothing if there is none.
std::string html_list(const std::vector<std::string>& items, std::size_t most_shown, std::string_view style);
// The same for rows of cells.
std::string html_table(const std::vector<std::string>& headings,
                       const std::vector<std::vector<std::string>>& rows, std::size_t most_shown,
                       std::string_view style);
std::string html_folded(std::string_view summary, std::string_view body);

}  // namespace fabmark
