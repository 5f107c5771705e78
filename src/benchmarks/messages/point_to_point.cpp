#include <array>

#include "benchmarks/messages/message_forms.hpp"
#include "benchmarks/messages/message_patterns.hpp"

namespace fabmark {
namespace {

template <class Pattern>
constexpr MessagePattern kPattern{Pattern{}};

template <class Pattern>
constexpr Benchmark benchmark(std::string_view name, std::string_view summary, Grouping grouping,
                              unsigned traits = 0) {
  Benchmark made{name, summary, grouping, traits, Pattern::accounting, Pattern::flow, &kPattern<Pattern>};
  // With two senders, a wildcard would leave open whose data belongs where.
  if constexpr (!std::is_same_v<Pattern, pattern::Exchange>) {
    made.axes = kMessageFormAxes;
    made.adjust = [](Case& one, const Spec& spec) { apply_message_form(one, spec, kPattern<Pattern>); };
  }
  return made;
}

constexpr std::array kPointToPoint{
    benchmark<pattern::PingPong>("latency", "half a round trip between two ranks", Grouping::one_pair),
    benchmark<pattern::Stream>("bandwidth", "a stream of messages from one rank to another",
                               Grouping::one_pair, kWindowed),
    benchmark<pattern::TwoStreams>("bi-bandwidth", "streams in both directions at once", Grouping::one_pair,
                                   kWindowed),
    benchmark<pattern::PingPong>("multi-latency", "latency of many pairs at once", Grouping::pairs),
    benchmark<pattern::Stream>("multi-bandwidth", "bandwidth and message rate of many pairs at once",
                               Grouping::pairs, kWindowed),
    benchmark<pattern::PingPing>("pingping", "two ranks send to each other at the same moment",
                                 Grouping::one_pair),
    benchmark<pattern::Ring>("sendrecv", "every rank sends to the next in a ring", Grouping::everyone),
    benchmark<pattern::Exchange>("exchange", "every rank trades messages with both neighbours",
                                 Grouping::everyone),
};

}  // namespace

std::span<const Benchmark> point_to_point_benchmarks() { return kPointToPoint; }

}  // namespace fabmark
