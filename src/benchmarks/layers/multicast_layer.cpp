#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "benchmarks/layers/layers.hpp"
#include "comm/multicast_transfer.hpp"
#include "model/error.hpp"

namespace fabmark {
namespace {

std::string read_interface_name(const std::string& typed) {
  const auto is_visible = [](unsigned char letter) { return std::isgraph(letter) != 0; };
  if (typed.empty() || typed.size() >= sizeof NetworkInterface::label ||
      !std::ranges::all_of(typed, is_visible))
    throw UsageError("expected the name of a network interface, such as eth0 or ib0");
  return typed;
}

constexpr OwnAxis kMulticastInterface{
    .name = "multicast-interface",
    .help = "The network interface for multicast; auto takes the fastest that the hosts share",
    .values = kSharedInterface,
    .read = read_interface_name};
constexpr std::array kMulticastAxes{&kMulticastInterface};

// A team's membership of one group. What its sender has learned of the network outlasts a visit.
struct MulticastMember {
  MulticastMember(const Venue& venue, const std::string& interface)
      : group(venue.comm, venue.channel, interface), sender(group), receiver(group) {
    if (venue.channel.leads())
      fmt::print(stderr, "note: {} ranks use multicast group {}\n", venue.channel.size(), group.place());
  }

  void settle() {
    receiver.settle();
    sender.settle();
  }

  Counters counters() const {
    const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
    return {real(receiver.counts().needed), real(receiver.counts().repaired), real(sender.counts().needed),
            real(sender.counts().repaired)};
  }

  MulticastGroup group;
  MulticastSender sender;
  MulticastReceiver receiver;
};

struct MulticastMemberships {
  explicit MulticastMemberships(const Venue& /*venue*/) {}
  std::map<std::string, MulticastMember> by_interface;
};

MulticastMember& join_multicast(const Spec& spec, Venue& venue) {
  const std::string& interface = spec.value_of(kMulticastInterface);
  MulticastMember& member =
      venue.kept<MulticastMemberships>().by_interface.try_emplace(interface, venue, interface).first->second;
  for (int root = 0; root < spec.ranks; ++root) {
    if (spec.root == kRotatingRoot || spec.root == root) member.group.check_reach(root);
  }
  return member;
}

// A window of broadcasts is one transfer, so that none waits for the one before.
class MulticastStep {
 public:
  MulticastStep(Spec spec, MulticastMember& member) : spec_(std::move(spec)), member_(member) {}

  bool is_root(std::uint64_t number) const { return spec_.root_of(number) == spec_.rank; }

  void aim(const Slots& /*slots*/, std::uint64_t number) {
    root_ = spec_.root_of(number);
    member_.group.socket().discard_arrivals();
  }

  void run(Slots& slots) {
    member_.settle();  // the one before, within a batch
    const Cargo cargo({slots.receive, spec_.bytes}, spec_.window, slots.receive_stride,
                      member_.group.socket().largest_payload());
    root_ == spec_.rank ? member_.sender.send(cargo) : member_.receiver.receive(cargo, root_);
    for (int i = 0; i < spec_.window; ++i) slots.advance();
  }

 private:
  Spec spec_;
  MulticastMember& member_;
  int root_ = 0;
};

// The last receipts travel after the clocks have stopped. The time that repairs take is on the clocks of the
// receivers that wait for them.
class MulticastBroadcast final : public Operation {
 public:
  MulticastBroadcast(const Spec& spec, Venue& venue)
      : member_(join_multicast(spec, venue)), timed_(spec, member_), counted_before_(member_.counters()) {}

  bool is_root(std::uint64_t number) const override { return timed_.is_root(number); }

  Counters counters() const override {
    Counters counted = member_.counters();
    std::ranges::transform(counted, counted_before_, counted.begin(), std::minus());
    return counted;
  }

  void time(Gate& gate, Slots& slots, std::uint64_t number, int batch, std::span<Timed> out) override {
    for (Timed& one : out) {
      timed_.time(gate, slots, number, batch, {&one, 1});
      member_.settle();
      number += batch;
    }
  }

 private:
  MulticastMember& member_;
  TimedStep<MulticastStep> timed_;
  Counters counted_before_;
};

void add_multicast_loss(std::span<const Counters> visits, Measurement& measurement) {
  Counters total{};
  for (const Counters& visit : visits) std::ranges::transform(total, visit, total.begin(), std::plus());
  const auto [needed, lost, sent, resent] = std::tie(total[0], total[1], total[2], total[3]);
  if (needed == 0) return;
  measurement.figures["loss_percent"] = 100 * lost / needed;
  measurement.figures["resent_percent"] = 100 * resent / sent;
}

std::string multicast_obstacle(const Benchmark& benchmark, const Spec& spec) {
  if (benchmark.name != "bcast" && benchmark.name != "bcast-pipelined")
    return "multicast carries only bcast and bcast-pipelined";
  if (spec.sides.any(is_on_device)) return "multicast needs host memory";
  return spec.ranks < 2 ? "multicast needs a receiver" : "";
}

}  // namespace

const Layer kMulticastLayer{.name = "multicast",
                            .why_unavailable = [] { return std::string(); },
                            .obstacle = multicast_obstacle,
                            .make_operation = [](const Benchmark& /*benchmark*/, const Spec& spec,
                                                 Venue& venue) -> std::unique_ptr<Operation> {
                              return std::make_unique<MulticastBroadcast>(spec, venue);
                            },
                            .axes = kMulticastAxes,
                            .adjust = [](Case& one, const Benchmark& /*benchmark*/,
                                         const Spec& /*spec*/) { one.add_figures = add_multicast_loss; }};

}  // namespace fabmark
