#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "benchmarks/catalogue.hpp"
#include "cli/command.hpp"
#include "cli/run/axes.hpp"
#include "formats/values.hpp"
#include "render/text/table.hpp"

namespace fabmark {
namespace {

struct Entry {
  std::string name;
  std::string description;
  std::vector<std::string> items;  // a benchmark's own axes, a suite's members, an axis's values
};

struct Section {
  std::string title;
  std::string items_name;
  std::vector<Entry> entries;
};

std::vector<Section> sections() {
  Section benchmarks{"benchmarks", "axes"};
  for (const Benchmark* benchmark : all_benchmarks()) {
    Entry& entry =
        benchmarks.entries.emplace_back(Entry{std::string(benchmark->name), std::string(benchmark->summary)});
    for (const Axis& axis : all_axes()) {
      if (axis.applies_to != nullptr && axis.applies_to(*benchmark)) entry.items.push_back(axis.name);
    }
  }
  Section suites{"suites", "benchmarks"};
  for (const Suite& suite : all_suites()) {
    Entry& entry = suites.entries.emplace_back(Entry{std::string(suite.name)});
    for (const Benchmark* member : suite.members) entry.items.emplace_back(member->name);
  }
  Section axes{"axes", "values"};
  for (const Axis& axis : all_axes()) axes.entries.push_back({axis.name, axis.help, axis.values});
  Section unavailable{"unavailable", "names"};
  if (const std::string reason = gpu::why_unavailable(); !reason.empty()) {
    unavailable.entries.push_back({"--memory pinned, cuda, managed", reason});
    for (const Benchmark& copy : device_copy_benchmarks())
      unavailable.entries.push_back({std::string(copy.name), reason});
  }
  for (const Layer* layer : all_layers()) {
    const std::string reason = layer->why_unavailable();
    if (!reason.empty()) unavailable.entries.push_back({fmt::format("--layer {}", layer->name), reason});
  }
  return {benchmarks, suites, axes, unavailable};
}

std::string as_table() {
  std::string text;
  for (const Section& section : sections()) {
    if (section.entries.empty()) continue;
    Table table({{"", Table::Align::left}, {"", Table::Align::left}});
    for (const Entry& entry : section.entries) {
      const bool is_everything = entry.name == "all";
      table.add_row({entry.name, entry.description}, is_everything
                                                         ? "all but the GPU copies and those in no suite"
                                                         : fmt::format("{}", fmt::join(entry.items, " ")));
    }
    text += fmt::format("{}{}\n{}", text.empty() ? "" : "\n", section.title, table.text());
  }
  return text;
}

std::string as_csv() {
  std::string text = "section,name,description,items\n";
  for (const Section& section : sections()) {
    for (const Entry& entry : section.entries) {
      text += fmt::format("{},{},{},{}\n", section.title, csv_value(entry.name), csv_value(entry.description),
                          csv_value(fmt::format("{}", fmt::join(entry.items, " "))));
    }
  }
  return text;
}

std::string as_json() {
  nlohmann::ordered_json document;
  for (const Section& section : sections()) {
    document[section.title] = nlohmann::ordered_json::array();
    for (const Entry& entry : section.entries) {
      document[section.title].push_back(
          {{"name", entry.name}, {"description", entry.description}, {section.items_name, entry.items}});
    }
  }
  return document.dump(2) + '\n';
}

}  // namespace

Action define_list(Options options) {
  const auto format = std::make_shared<Format>(Format::table);
  options.describe("List benchmarks, suites and axes", "  fabmark list\n  fabmark list --format json");
  options.format(*format);
  return [format] {
    print_output(*format == Format::table ? as_table() : *format == Format::csv ? as_csv() : as_json());
    return ExitStatus::fine;
  };
}

}  // namespace fabmark
