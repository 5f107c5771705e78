#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/compare/conditions.hpp"
#include "analysis/findings.hpp"
#include "model/units.hpp"
#include "render/map.hpp"
#include "render/page/page_parts.hpp"
#include "render/svg/svg.hpp"

namespace fabmark {
namespace {

std::string badged(std::string_view badge, std::string_view html) {
  return fmt::format(R"(<span class="badge is-{0}">{0}</span><span>{1}</span>)", badge, html);
}

std::string headed(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : fmt::format("<h3>{}</h3>\n{}", heading, body);
}

// Each remark once, worst first, with the launches that it holds for unless it holds for all.
std::vector<std::string> finding_items(std::span<const Contender> sources) {
  struct Remark {
    Finding finding;
    std::map<std::size_t, std::size_t> launches_by_source;
  };
  std::vector<Remark> remarks;
  std::map<std::string, std::size_t> position;
  for (std::size_t source = 0; source < sources.size(); ++source) {
    for (const Result& launch : sources[source].launches) {
      std::set<std::string> seen;
      for (const Finding& finding : with_failures(launch, find_all(launch))) {
        if (!seen.insert(finding.message).second) continue;
        const auto [entry, is_new] = position.try_emplace(finding.message, remarks.size());
        if (is_new) remarks.push_back({finding});
        ++remarks[entry->second].launches_by_source[source];
      }
    }
  }
  std::ranges::stable_sort(
      remarks, [](const Remark& a, const Remark& b) { return a.finding.severity > b.finding.severity; });

  std::vector<std::string> items;
  for (const auto& [finding, launches_by_source] : remarks) {
    bool everywhere = launches_by_source.size() == sources.size();
    std::vector<std::string> places;
    for (const auto& [source, launches] : launches_by_source) {
      const std::size_t all = sources[source].launches.size();
      everywhere &= launches == all;
      places.push_back(escape(sources[source].label) +
                       (launches == all ? "" : fmt::format(" ({} of {} launches)", launches, all)));
    }

    items.push_back(
        badged(name_of(finding.severity),
               escape(finding.message) +
                   (everywhere ? "" : fmt::format(" <small>In {}</small>", fmt::join(places, ", ")))));
  }
  return items;
}

std::string comparison_summary(const Comparison& comparison) {
  std::vector<std::string> regions;
  regions.reserve(comparison.regions.size());
  for (const MapRegion& region : comparison.regions) {
    regions.push_back(badged(name_of(region.verdict), escape(region.message)));
  }
  std::vector<std::string> caveats;
  caveats.reserve(comparison.caveats.size());
  for (const std::string& caveat : comparison.caveats) caveats.push_back(badged("caveat", escape(caveat)));
  std::vector<std::vector<std::string>> changes;
  changes.reserve(comparison.changes.size());
  for (const auto& [what, old_value, new_value] : comparison.changes) {
    changes.push_back({escape(what), escape(old_value), escape(new_value)});
  }
  return fmt::format("<p class=\"verdict is-{}\">{}</p>\n", to_string(comparison.outcome),
                     escape(comparison.summary)) +
         html_list(caveats, caveats.size(), "remarks") + html_list(regions, 8, "remarks") +
         headed("What else changed",
                html_table({"Circumstance", escape(comparison.old_label), escape(comparison.new_label)},
                           changes, 8, "changes"));
}

std::string extent_of(std::span<const Contender> sources) {
  std::set<std::string> benchmarks;
  std::set<std::string> hosts;
  bool hosts_are_known = true;
  std::int64_t launches = 0;
  std::int64_t points = 0;
  std::int64_t missing = 0;
  for (const Contender& source : sources) {
    for (const Result& launch : source.launches) {
      ++launches;
      hosts_are_known &= !launch.circumstances.ranks.empty();
      for (const RankPlace& rank : launch.circumstances.ranks) hosts.insert(rank.host);
      for (const Measurement& m : launch.measurements) {
        benchmarks.insert(m.point.series.benchmark);
        ++(m.ok() ? points : missing);
      }
    }
  }
  return fmt::format("<p>{} of {}, from {}{}.{}</p>\n", counted(points, "measurement"),
                     counted(std::ssize(benchmarks), "benchmark"),
                     launches == 1 ? "1 launch" : fmt::format("{} launches", launches),
                     hosts_are_known ? " on " + counted(std::ssize(hosts), "host") : "",
                     missing == 0 ? "" : fmt::format(" Another {} gave no figure.", missing));
}

}  // namespace

std::string render_machine_warning(const PageContent& content) {
  const std::string warning = describe_machine_difference(content.sources);
  return warning.empty() ? "" : html_list({badged("caveat", escape(warning))}, 1, "remarks");
}

std::string summary_section(const PageContent& content) {
  const std::string findings = html_list(finding_items(content.sources), 8, "remarks");
  if (content.comparison == nullptr)
    return extent_of(content.sources) + render_machine_warning(content) + findings;
  return comparison_summary(*content.comparison) + headed("The runs", extent_of(content.sources) + findings);
}

std::string map_section(const PageContent& content) {
  if (content.comparison == nullptr) return "";
  std::vector<std::string> unmatched;
  unmatched.reserve(content.comparison->unmatched.size());
  for (const Unmatched& points : content.comparison->unmatched) unmatched.push_back(escape(points.message));
  return fmt::format("<p class=\"hint\">The time of {} (new) against that of {} (old).</p>\n",
                     escape(content.comparison->new_label), escape(content.comparison->old_label)) +
         render_map_html(*content.comparison) + headed("Not compared", html_list(unmatched, 6, "notes"));
}

}  // namespace fabmark
