#include "benchmarks/messages/links.hpp"

#include <algorithm>

#include "benchmarks/messages/mpi_link.hpp"
#include "measure/link_schedule.hpp"
#include "model/error.hpp"

namespace fabmark {
namespace {

constexpr Benchmark kLinksBenchmark{
    kLinksName, "latency and bandwidth between every two hosts, to find a bad one", Grouping::hosts};

// A pair's pattern, between two ranks of a larger communicator.
template <class Pattern>
class WithPartner {
 public:
  WithPartner(const Spec& spec, Venue& venue, int partner) : link_(spec, venue), peers_(spec) {
    peers_.partner = partner;
  }

  void run(Slots& slots) { Pattern::run(link_, peers_, slots); }

 private:
  MpiLink link_;
  pattern::Peers peers_;
};

template <class Pattern>
Case case_with_partner(const Spec& spec, int partner) {
  const Flow flow = Pattern::flow(spec, false);
  Case one;
  one.accounting = Pattern::accounting(spec);
  one.slots_per_operation = spec.window;
  one.send_bytes = flow.extent(Side::send);
  one.receive_bytes = flow.extent(Side::receive);
  one.flow = [spec](bool as_root) { return Pattern::flow(spec, as_root); };
  one.make_operation = [spec, partner](Venue& venue) {
    return std::make_unique<TimedStep<WithPartner<Pattern>>>(spec, venue, partner);
  };
  return one;
}

// Smaller messages would time the processor and not the link; larger ones would only take longer.
std::uint64_t link_stream_bytes(const Request& request, Plan& plan) {
  if (request.sizes.empty()) return kUsualLinkStreamBytes;
  const std::uint64_t bytes = std::clamp(request.sizes.back(), 64 * kKiB, 16 * kMiB);
  if (request.sizes != std::vector{bytes}) {
    plan.notes.push_back(fmt::format("links takes latency at {} and bandwidth at {} only",
                                     format_size(kLinkPingBytes), format_size(bytes)));
  }
  return bytes;
}

}  // namespace

std::span<const Benchmark> link_benchmarks() { return {&kLinksBenchmark, 1}; }

std::optional<LinkPlan> plan_links(const Request& request, const Placement& placement, Plan& plan) {
  if (std::ranges::count(request.benchmarks, &kLinksBenchmark) == 0) return {};
  const int hosts = static_cast<int>(placement.hosts().size());
  if (hosts == 1) {
    if (plan.teams.empty()) plan.teams.push_back({0});
    Case& one = plan.cases.emplace_back();
    one.point.series.benchmark = kLinksName;
    one.point.series.ranks = 2;
    one.point.bytes = kUsualLinkStreamBytes;
    one.skipped = fmt::format("needs ranks on two or more hosts, and all are on {}", placement[0].host());
    return {};
  }

  constexpr int kMostLinks = 1 << 18;
  const int usual = LinkSchedule::usual_peers(hosts);
  const int peers = std::min(request.peers.value_or(usual), hosts - 1);
  if (const int most = std::max(usual, kMostLinks / hosts); peers > most) {
    throw UsageError(
        "{} hosts with {} peers each are more than the limit of {} links; use --peers {} or fewer", hosts,
        peers, kMostLinks, most);
  }
  if (peers < hosts - 1) {
    plan.notes.push_back(fmt::format(
        "links samples {} of each host's {} peers; --peers takes more, and --seed others", peers, hosts - 1));
  }
  return LinkPlan{peers, link_stream_bytes(request, plan)};
}

Case link_case(const LinkEnd& end, int window) {
  const Spec spec{.bytes = end.bytes,
                  .ranks = 2,
                  .rank = end.starts ? 0 : 1,
                  .type = kElementTypes.data(),
                  .window = window};
  return end.figure == LinkFigure::latency ? case_with_partner<pattern::PingPong>(spec, end.partner)
                                           : case_with_partner<pattern::Stream>(spec, end.partner);
}

}  // namespace fabmark
