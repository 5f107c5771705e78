#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/result.hpp"

namespace fabmark {

enum class Severity { info, warning, error };
std::string_view name_of(Severity severity);

// Where a finding is pointed out on the curves.
struct CurveMark {
  std::vector<Series> series;
  std::uint64_t bytes = 0;
  std::string label;  // a few words
};

using Detail = std::variant<std::string, std::uint64_t, double>;

struct Finding {
  std::string id;
  Severity severity;
  // One or two plain sentences: what was seen, whether it was measured or inferred, and what to try.
  std::string message;
  std::map<std::string, Detail> details;  // further keys for programs
  std::optional<CurveMark> mark;
};

using Findings = std::vector<Finding>;

// One file each. They add what they find.
void find_same_node(const Result& result, Findings& findings);
void find_shared_core(const Result& result, Findings& findings);
void find_from_curves(const Result& result, Findings& findings);
void find_shared_gpu(const Result& result, Findings& findings);
void find_slow_link(const Result& result, Findings& findings);
void find_stalls(const Result& result, Findings& findings);
void find_token_bucket(const Result& result, Findings& findings);
void find_transports(const Result& result, Findings& findings);
void find_protocol_switches(const Result& result, Findings& findings);
void find_hazards(const Result& result, Findings& findings);
void find_broadcast_gaps(const Result& result, Findings& findings);
void find_layer_costs(const Result& result, Findings& findings);
void find_unbound(const Result& result, Findings& findings);
void find_guideline_breaches(const Result& result, Findings& findings);
void find_machine_changed(const Result& result, Findings& findings);

// Everything that can be said about `result`, worst first.
Findings find_all(const Result& result);

// `findings`, after one for each thing that went wrong in the run itself.
Findings with_failures(const Result& result, Findings findings);

// Whether the run failed, was cut short, or missed something that the user expected.
bool is_bad_news(const Result& result, const Findings& findings);

}  // namespace fabmark
