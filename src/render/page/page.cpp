#include "render/page/page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "model/units.hpp"
#include "render/assets.hpp"
#include "render/letters.hpp"
#include "render/page/page_parts.hpp"
#include "render/svg/svg.hpp"

namespace fabmark {
namespace {

struct PageSection {
  std::string_view id;
  std::string_view heading;
  std::string (*body)(const PageContent&);
};

constexpr std::array<PageSection, 9> kPageSections{{
    {"summary", "Summary", summary_section},
    {"map", "Regression map", map_section},
    {"broadcast", "Broadcast against unicast", broadcast_section},
    {"layers", "Layers side by side", layers_section},
    {"links", "Links between hosts", links_section},
    {"figures", "Key figures", key_figures_section},
    {"curves", "Latency and bandwidth", curves_section},
    {"further", "Further figures", further_figures_section},
    {"circumstances", "Circumstances", circumstances_section},
}};

// The policy makes the browser itself refuse any request.
constexpr std::string_view kPageFrame = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title} - fabmark report</title>
<style>
{figure_css}{page_css}</style>
</head>
<body>
<header><p>fabmark report</p><h1>{title}</h1></header>
<nav aria-label="Sections">{links}</nav>
<main>
{sections}</main>
<script>
{script}</script>
</body>
</html>
)";

std::string page_title(const PageContent& content) {
  constexpr int kLongestName = 80;
  if (content.comparison != nullptr) {
    return fmt::format("{} against {}", shorten(content.comparison->new_label, kLongestName),
                       shorten(content.comparison->old_label, kLongestName));
  }
  const std::string first = shorten(content.sources.front().label, kLongestName);
  const std::ptrdiff_t others = std::ssize(content.sources) - 1;
  return others == 0 ? first : fmt::format("{} and {}", first, counted(others, "other file"));
}

// The items, marked from `most_shown` on so that the script can fold them away.
std::string with_overflow(std::string_view tag, const std::vector<std::string>& items,
                          std::size_t most_shown) {
  std::string html;
  for (std::size_t i = 0; i < items.size(); ++i) {
    html += fmt::format("<{0}{1}>{2}</{0}>\n", tag, i < most_shown ? "" : R"( class="overflow")", items[i]);
  }
  return html;
}

}  // namespace

std::string html_list(const std::vector<std::string>& items, std::size_t most_shown, std::string_view style) {
  if (items.empty()) return "";
  return fmt::format("<ul class=\"{}\">\n{}</ul>\n", style, with_overflow("li", items, most_shown));
}

std::string html_table(const std::vector<std::string>& headings,
                       const std::vector<std::vector<std::string>>& rows, std::size_t most_shown,
                       std::string_view style) {
  if (rows.empty()) return "";
  std::vector<std::string> lines;
  lines.reserve(rows.size());
  for (const auto& cells : rows) lines.push_back(fmt::format("<td>{}</td>", fmt::join(cells, "</td><td>")));
  return fmt::format("<table class=\"{}\"><thead><tr><th>{}</th></tr></thead><tbody>\n{}</tbody></table>\n",
                     style, fmt::join(headings, "</th><th>"), with_overflow("tr", lines, most_shown));
}

std::string html_folded(std::string_view summary, std::string_view body) {
  return fmt::format("<details><summary>{}</summary>{}</details>\n", summary, body);
}

std::string render_page(std::span<const Contender> sources, const Comparison* comparison) {
  const PageContent content{sources, comparison, plan_charts(sources)};
  std::string links;
  std::string sections;
  for (const PageSection& section : kPageSections) {
    const std::string body = section.body(content);
    if (body.empty()) continue;
    links += fmt::format("<a href=\"#{}\">{}</a>", section.id, section.heading);
    sections +=
        fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", section.id, section.heading, body);
  }
  return fmt::format(kPageFrame, fmt::arg("title", escape(page_title(content))),
                     fmt::arg("figure_css", assets::kFigureCss), fmt::arg("page_css", assets::kPageCss),
                     fmt::arg("links", links), fmt::arg("sections", sections),
                     fmt::arg("script", assets::kPageJs));
}

}  // namespace fabmark
