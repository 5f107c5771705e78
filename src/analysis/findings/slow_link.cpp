#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings.hpp"
#include "analysis/link_faults.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

// Words the faults of one figure.
class SlowLinkTeller {
 public:
  SlowLinkTeller(const Result& result, const LinkRanking& ranking, Findings& findings)
      : hosts_(result.circumstances.hosts()), ranking_(ranking), findings_(findings) {}

  void tell(std::span<const LinkFault> faults) {
    constexpr std::ptrdiff_t kMostHosts = 8;
    constexpr std::ptrdiff_t kMostLinks = 4;
    const auto links = std::ranges::find_if(faults, [](const LinkFault& fault) { return !fault.host; });
    const auto further_hosts = faults.begin() + std::min(links - faults.begin(), kMostHosts);
    std::for_each(faults.begin(), further_hosts, [&](const LinkFault& fault) { tell_host(fault); });
    if (further_hosts != links) tell_many({further_hosts, links}, "more host");
    if (faults.end() - links > kMostLinks) {
      tell_many({links, faults.end()}, "link");
    } else {
      std::for_each(links, faults.end(), [&](const LinkFault& fault) { tell_link(fault); });
    }
  }

 private:
  bool of_latency() const { return ranking_.figure() == LinkFigure::latency; }
  const std::string& name(int host) const { return hosts_[host].first; }

  std::string evidence(const Link& link) const {
    return fmt::format("{} {} {} {} {}, measured alone, where {} is usual", ranking_.text(link),
                       of_latency() ? "between" : "from", name(link.from), of_latency() ? "and" : "to",
                       name(link.to), ranking_.text(ranking_.usual()));
  }

  void tell_host(const LinkFault& fault) {
    const std::string& host = name(fault.host.value_or(0));
    const bool both = fault.sends && fault.receives;
    const char* const symptom = of_latency()  ? "has a high latency"
                                : both        ? "sends and receives slowly"
                                : fault.sends ? "sends slowly"
                                              : "receives slowly";
    Finding& finding =
        add(*fault.witness, fault.links.size(),
            fmt::format("{} {}, on {}: {}. Check that host's cable, adapter and switch port, and the speed "
                        "that the port agreed on (ethtool, ibstat).",
                        host, symptom, counted(std::ssize(fault.links), "link"), evidence(*fault.witness)));
    finding.details["host"] = host;
    finding.details["direction"] = both ? "both" : fault.sends ? "sending" : "receiving";
  }

  void tell_link(const LinkFault& fault) {
    add(*fault.witness, 1,
        fmt::format("A link is slow: {}. {}", evidence(*fault.witness),
                    hosts_.size() == 2
                        ? "Two hosts cannot show which end is at fault; run again with a third."
                        : "Neither host is slow on all its links, so check the switches and cables on the "
                          "route between them."));
  }

  void tell_many(std::span<const LinkFault> faults, std::string_view noun) {
    std::vector<std::string> names;
    std::size_t links = 0;
    for (const LinkFault& fault : faults) {
      names.push_back(describe(fault, hosts_));
      links += fault.links.size();
    }
    add(*faults.front().witness, links,
        fmt::format(
            "The {} is poor for {} ({}), at worst {}. Look for a switch or an uplink that they share.",
            name_of(ranking_.figure()), counted(std::ssize(faults), noun), first_few(names, ", "),
            evidence(*faults.front().witness)));
  }

  // `from` and `to` always name a link that was measured, whatever else the finding stands for.
  Finding& add(const Link& link, std::uint64_t links, std::string message) {
    return findings_.emplace_back(Finding{"slow-link",
                                          Severity::warning,
                                          std::move(message),
                                          {{"from", name(link.from)},
                                           {"to", name(link.to)},
                                           {"links", links},
                                           {"figure", std::string(name_of(ranking_.figure()))},
                                           {"measured", ranking_.value(link)},
                                           {"usual", ranking_.value(ranking_.usual())}}});
  }

  std::vector<std::pair<std::string, int>> hosts_;
  const LinkRanking& ranking_;
  Findings& findings_;
};

}  // namespace

void find_slow_link(const Result& result, Findings& findings) {
  if (result.links.empty()) return;
  const LinkRanking bandwidths(result.links, LinkFigure::bandwidth);
  const std::vector<LinkFault> narrow = link_faults(bandwidths);
  SlowLinkTeller(result, bandwidths, findings).tell(narrow);

  // What is slow by both figures is told once.
  const auto place_of = [](const LinkFault& fault) -> std::pair<int, int> {
    if (fault.host) return {*fault.host, *fault.host};
    return std::minmax(fault.witness->from, fault.witness->to);
  };
  std::vector<std::pair<int, int>> told(narrow.size());
  std::ranges::transform(narrow, told.begin(), place_of);
  std::ranges::sort(told);
  const LinkRanking latencies(result.links, LinkFigure::latency);
  std::vector<LinkFault> late = link_faults(latencies);
  std::erase_if(late,
                [&](const LinkFault& fault) { return std::ranges::binary_search(told, place_of(fault)); });
  SlowLinkTeller(result, latencies, findings).tell(late);
}

}  // namespace fabmark
