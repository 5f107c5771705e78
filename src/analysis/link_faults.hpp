#pragma once

#include "analysis/link_ranking.hpp"

namespace fabmark {

// Slow links that have one cause, as far as can be told.
struct LinkFault {
  std::vector<const Link*> links;  // worst first
  // The worst that was measured alone; one that leaves `host`, if it sends slowly.
  const Link* witness = nullptr;
  std::optional<int> host;  // that they all share
  bool sends = false;
  bool receives = false;
};

// Those of hosts first, then those of single links. Slowness that was not seen with the link alone in use is
// congestion, and no fault.
std::vector<LinkFault> link_faults(const LinkRanking& ranking);

// "n3 sending", "n3", "n1 to n2"
std::string describe(const LinkFault& fault, const std::vector<std::pair<std::string, int>>& hosts);

}  // namespace fabmark
