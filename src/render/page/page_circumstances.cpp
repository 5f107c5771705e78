#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/units.hpp"
#include "render/circumstances.hpp"
#include "render/page/page_parts.hpp"
#include "render/svg/svg.hpp"

namespace fabmark {
namespace {

// Labels with every value that some launch has for them, both in order of first appearance.
class Facts {
 public:
  void add(const std::string& label, const std::string& value) {
    if (value.empty() || !seen_.emplace(label, value).second) return;
    std::vector<std::string>& values = values_[label];
    if (values.empty()) labels_.push_back(label);
    values.push_back(escape(value));
  }

  std::size_t size() const { return labels_.size(); }

  std::string html() const {
    std::string rows;
    for (const std::string& label : labels_) {
      const std::vector<std::string>& values = values_.at(label);
      rows += fmt::format("<dt>{}</dt><dd>{}</dd>\n", escape(label),
                          values.size() == 1 ? values.front() : html_list(values, 2, "values"));
    }
    return fmt::format("<dl>\n{}</dl>\n", rows);
  }

 private:
  std::vector<std::string> labels_;
  std::map<std::string, std::vector<std::string>> values_;
  std::set<std::pair<std::string, std::string>> seen_;
};

template <class Value, class Format>
std::string range_of(const std::vector<Value>& values, Format format) {
  if (values.empty()) return "";
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const std::string from = format(*least);
  const std::string to = format(*most);
  return from == to ? from : fmt::format("{} to {}", from, to);
}

// What every launch has its own of is given as a range.
void add_ranges(const Contender& source, Facts& facts) {
  std::vector<std::string> starts;
  std::vector<double> durations;
  std::vector<double> copies;
  std::vector<double> round_trips;
  for (const Result& launch : source.launches) {
    if (!launch.circumstances.started.empty()) starts.push_back(launch.circumstances.started);
    if (launch.duration_s) durations.push_back(*launch.duration_s * 1e6);
    for (const ReferenceSample& sample : launch.circumstances.reference) {
      copies.push_back(sample.copy_mb_s);
      if (sample.cache_line_ns) round_trips.push_back(*sample.cache_line_ns / 1e3);
    }
  }
  const auto time = [](double microseconds) { return typeset(format_time(microseconds)); };
  facts.add("started", range_of(starts, [](const std::string& start) { return start; }));
  facts.add("duration", range_of(durations, time));
  facts.add("memory copy", range_of(copies, format_bandwidth));
  facts.add("cache-line round trip", range_of(round_trips, time));
}

std::string source_card(const Contender& source) {
  Facts facts;
  Facts settings;
  std::map<std::string, int> hosts;
  if (source.launches.size() > 1) facts.add("launches", fmt::to_string(source.launches.size()));
  for (const Result& launch : source.launches) {
    Circumstances run = launch.circumstances;
    for (const auto& [name, value] : run.settings) settings.add(name, value.empty() ? "(empty)" : value);
    for (const auto& [name, ranks] : run.hosts()) hosts.try_emplace(name, ranks);
    // These two are shown apart, and in full.
    run.started.clear();
    run.settings.clear();
    for (const auto& [label, value] : summarise(run)) facts.add(label, value);
    facts.add("cpu", run.cpu);
    facts.add("launcher", run.launcher);
    facts.add("command", fmt::format("{}", fmt::join(run.command, " ")));
    if (launch.method) {
      facts.add("method", fmt::format("until within {:g}%, or for {} a point", 100 * launch.method->precision,
                                      typeset(format_time(launch.method->budget_s * 1e6))));
    }
    for (const std::string& note : launch.notes) facts.add("note", note);
  }
  add_ranges(source, facts);

  std::string card = fmt::format("<article><h3>{}</h3>\n{}", escape(source.label), facts.html());
  if (settings.size() > 0) {
    card += html_folded(counted(static_cast<std::int64_t>(settings.size()), "setting"), settings.html());
  }
  if (hosts.size() > 1) {
    std::vector<std::string> names;
    names.reserve(hosts.size());
    for (const auto& [name, ranks] : hosts) names.push_back(fmt::format("{} ({})", escape(name), ranks));
    card += html_folded(fmt::format("{} hosts, with the number of ranks on each", hosts.size()),
                        fmt::format("<p>{}</p>", fmt::join(names, ", ")));
  }
  return card + "</article>\n";
}

}  // namespace

std::string circumstances_section(const PageContent& content) {
  std::string cards;
  for (const Contender& source : content.sources) cards += source_card(source);
  return fmt::format("<div class=\"sources\">\n{}</div>\n", cards);
}

}  // namespace fabmark
