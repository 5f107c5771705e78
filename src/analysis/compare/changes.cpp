#include "analysis/compare/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "analysis/link_faults.hpp"
#include "model/circumstances.hpp"
#include "model/library.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

using Statements = std::set<std::string>;

// What the side's launches say of one circumstance.
Statements statements_of(const Contender& side, auto&& read) {
  Statements all;
  for (const Result& launch : side.launches) all.insert(read(launch));
  all.erase("");
  return all;
}

Statements hosts_of(const Contender& side) {
  Statements all;
  for (const Result& launch : side.launches) {
    for (const RankPlace& place : launch.circumstances.ranks) all.insert(place.host);
  }
  all.erase("");
  return all;
}

// The hosts that differ come first, since a long list is cut.
std::string describe_own_hosts(const Statements& own, const Statements& others) {
  std::vector<std::string> hosts(own.begin(), own.end());
  std::ranges::stable_partition(hosts, [&](const std::string& host) { return !others.contains(host); });
  return first_few(hosts, ", ");
}

std::string describe_slow_links(const Result& launch) {
  if (launch.links.empty()) return "";
  const auto hosts = launch.circumstances.hosts();
  Statements slow;
  for (const LinkFigure figure : kLinkFigures) {
    for (const LinkFault& fault : link_faults(LinkRanking(launch.links, figure)))
      slow.insert(describe(fault, hosts));
  }
  return slow.empty() ? "none" : first_few({slow.begin(), slow.end()}, ", ");
}

// The names of the effective settings of both sides. None for different families, which share no settings.
Statements get_effective_setting_names(const Contender& old_side, const Contender& new_side) {
  Statements names;
  std::set<Family> families;
  for (const Contender* side : {&old_side, &new_side}) {
    for (const Result& launch : side->launches) {
      for (const auto& entry : launch.circumstances.effective_settings) {
        names.insert(entry.first);
        families.insert(Library::named(launch.circumstances.library).family);
      }
    }
  }
  return families.size() == 1 ? names : Statements();
}

}  // namespace

Changes changes_between(const Contender& old_side, const Contender& new_side) {
  Changes changes;
  const auto check = [&](const std::string& what, auto&& read) {
    const Statements olds = statements_of(old_side, read);
    const Statements news = statements_of(new_side, read);
    if (olds.empty() || news.empty() || olds == news) return;
    changes.list.push_back(
        {what, first_few({olds.begin(), olds.end()}, " or "), first_few({news.begin(), news.end()}, " or ")});
  };
  const auto check_circumstance = [&](const std::string& what, auto read) {
    check(what, [&](const Result& launch) { return std::invoke(read, launch.circumstances); });
  };
  // Only fabmark's own files tell a variable that was not set from one that was not printed.
  const auto check_each = [&](std::map<std::string, std::string> Circumstances::* table,
                              std::string_view absent) {
    Statements names;
    for (const Contender* side : {&old_side, &new_side}) {
      for (const Result& launch : side->launches) {
        for (const auto& entry : launch.circumstances.*table) names.insert(entry.first);
      }
    }
    for (const std::string& name : names) {
      check(name, [&](const Result& launch) {
        const auto& values = launch.circumstances.*table;
        const auto found = values.find(name);
        if (found == values.end()) return std::string(launch.method ? absent : "");
        return found->second.empty() ? "(empty)" : found->second;
      });
    }
  };

  check_circumstance("library", &Circumstances::library);
  check_each(&Circumstances::versions, "");
  check_each(&Circumstances::settings, "(not set)");
  for (const std::string& name : get_effective_setting_names(old_side, new_side)) {
    if (std::ranges::contains(changes.list, name, &Change::what)) continue;
    check_circumstance(name, [&](const Circumstances& run) { return describe_effective_setting(run, name); });
  }
  check_circumstance("tool", &Circumstances::tool);
  check_circumstance("launcher", &Circumstances::launcher);

  const std::size_t of_software = changes.list.size();
  const Statements old_hosts = hosts_of(old_side);
  const Statements new_hosts = hosts_of(new_side);
  if (!old_hosts.empty() && !new_hosts.empty() && old_hosts != new_hosts) {
    changes.list.push_back(
        {"hosts", describe_own_hosts(old_hosts, new_hosts), describe_own_hosts(new_hosts, old_hosts)});
  }
  check_circumstance("cpu", &Circumstances::cpu);
  check_circumstance("gpus", describe_gpus);
  check_circumstance("placement", describe_placement);
  check_circumstance("binding", describe_binding);
  changes.of_place = changes.list.size() > of_software;
  check("slow links", describe_slow_links);
  return changes;
}

}  // namespace fabmark
