#pragma once

#include <optional>
#include <span>
#include <string>

namespace fabmark {

// What a status query found out about one rank.
struct RankStatus {
  enum class State {
    unknown,  // the side channel has never reached it, as behind a firewall
    responsive,
    unresponsive,
  };

  std::string host;
  State state = State::unknown;
  std::string lost_links;  // network links of its host that went down during the run
};

struct FailureDiagnosis {
  std::string description;  // "no response from host n3 (rank 2)"
  std::string host;         // empty unless exactly one host is at fault
  std::optional<int> rank;  // the lowest affected rank of `host`
};

// Finds the hosts or ranks at fault in the `statuses`, by rank, that `reporter_rank` collected. Returns
// nothing if they show no fault.
std::optional<FailureDiagnosis> diagnose_failure(std::span<const RankStatus> statuses, int reporter_rank);

}  // namespace fabmark
