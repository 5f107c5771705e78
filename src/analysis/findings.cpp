#include "analysis/findings.hpp"

#include <algorithm>
#include <array>

namespace fabmark {
namespace {

// In the order in which findings of one severity are told.
// clang-format off
constexpr std::array kFinders{
    find_same_node,
    find_shared_core,
    find_shared_gpu,
    find_slow_link,
    find_stalls,
    find_token_bucket,
    find_transports,
    find_protocol_switches,
    find_hazards,
    find_unbound,
    find_guideline_breaches,
    find_machine_changed,
    find_broadcast_gaps,
    find_layer_costs,
    find_from_curves,
};
// clang-format on

Finding make_failure_finding(const Result& result, const std::string& error) {
  Finding finding{"failure", Severity::error, error};
  const auto origin = std::ranges::find(result.failures, error, &FailureOrigin::message);
  if (origin == result.failures.end()) return finding;
  if (!origin->host.empty()) finding.details["host"] = origin->host;
  if (origin->rank) finding.details["rank"] = static_cast<std::uint64_t>(*origin->rank);
  if (origin->signal) finding.details["signal"] = static_cast<std::uint64_t>(*origin->signal);
  if (!origin->benchmark.empty()) finding.details["benchmark"] = origin->benchmark;
  if (origin->bytes) finding.details["bytes"] = *origin->bytes;
  return finding;
}

}  // namespace

std::string_view name_of(Severity severity) {
  constexpr std::array kNames{"info", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(severity));
}

Findings find_all(const Result& result) {
  Findings findings;
  for (const auto find : kFinders) find(result, findings);
  std::ranges::stable_sort(findings,
                           [](const Finding& a, const Finding& b) { return a.severity > b.severity; });
  return findings;
}

Findings with_failures(const Result& result, Findings findings) {
  Findings failures;
  for (const std::string& error : result.errors) failures.push_back(make_failure_finding(result, error));
  if (!result.complete) {
    failures.push_back(
        {"incomplete", Severity::error, "The run is incomplete: it did not measure everything."});
  }
  findings.insert(findings.begin(), failures.begin(), failures.end());
  return findings;
}

bool is_bad_news(const Result& result, const Findings& findings) {
  return !result.complete || !result.errors.empty() ||
         (!findings.empty() && findings.front().severity == Severity::error);
}

}  // namespace fabmark
