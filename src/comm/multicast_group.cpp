#include "comm/multicast_group.hpp"

#include <fmt/format.h>
#include <netinet/in.h>

#include <algorithm>
#include <random>
#include <system_error>

namespace fabmark {
namespace {

// A switch may take a moment to learn of a new member.
constexpr int kGreetings = 30;
constexpr std::chrono::milliseconds kGreetingWait{50};

Communicator duplicate_for_receipts(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  PMPI_Comm_dup(comm, &copy);
  return Communicator(copy);
}

}  // namespace

MulticastGroup::MulticastGroup(MPI_Comm comm, const Channel& team, std::string_view interface)
    : team_(team), receipts_(duplicate_for_receipts(comm)) {
  const std::vector<HostInterfaces> ranks = team.gather_all(HostInterfaces::of_this_process());
  for (const HostInterfaces& host : ranks) hosts_.emplace_back(host.host_name.data());
  const std::vector<NetworkInterface> chosen = choose_interfaces(ranks, interface);
  const NetworkInterface& mine = chosen[team.rank()];

  std::random_device entropy;
  team_number_ = team.broadcast_one(std::uniform_int_distribution<std::uint64_t>()(entropy));
  // The local scope of RFC 2365, short of its last 256 groups, which are assigned.
  const auto number = static_cast<std::uint32_t>(team_number_ % 0xFF00);
  place_ = fmt::format("239.255.{}.{} on {}", number >> 8, number & 0xFF, chosen.front().name());

  std::string failure;
  try {
    socket_.emplace(htonl(0xEFFF0000 | number), mine,
                    std::ranges::min(chosen, {}, &NetworkInterface::mtu).mtu,
                    std::ranges::count(chosen, mine.address, &NetworkInterface::address) > 1);
  } catch (const std::system_error& error) {
    failure = fmt::format("{} {}", member(team.rank()), error.what());
  }
  if (failure = team.first_text(failure); !failure.empty()) throw std::runtime_error(failure);
  capacity_ = -team.largest(-static_cast<std::int64_t>(socket().capacity()));
}

std::string MulticastGroup::member(int rank) const {
  return fmt::format("rank {} on {}", rank, hosts_[rank]);
}

void MulticastGroup::check_reach(int root) {
  if (!checked_roots_.insert(root).second) return;
  next_transfer();
  const std::vector<std::byte> filling(socket().largest_payload());
  const Datagram greeting{header(DatagramKind::greeting, 0), filling};
  bool heard = team_.rank() == root;
  std::int64_t unreached = -1;
  for (int i = 0; i < kGreetings; ++i) {
    if (team_.rank() == root) socket().send({&greeting, 1});
    heard = heard || hears_greeting();
    unreached = team_.largest(heard ? -1 : team_.rank());
    if (unreached < 0) return;
  }
  throw std::runtime_error(fmt::format(
      "multicast to {} does not get through from {} to {}: a switch, or a firewall on UDP port {}, drops it",
      place_, member(root), member(static_cast<int>(unreached)), kMulticastPort));
}

bool MulticastGroup::hears_greeting() {
  const auto deadline = std::chrono::steady_clock::now() + kGreetingWait;
  while (std::chrono::steady_clock::now() < deadline) {
    socket().wait(kGreetingWait);
    if (std::ranges::any_of(socket().receive(), [&](const Datagram& one) { return is_current(one.header); }))
      return true;
  }
  return false;
}

void MulticastGroup::send_receipt(const Receipt& receipt, int root) const {
  const std::size_t bytes = offsetof(Receipt, gaps) + receipt.gap_count * sizeof(Receipt::Gap);
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Isend(&receipt, static_cast<int>(bytes), MPI_BYTE, root, 0, receipts_.get(), &request);
  team_.wait(request);
}

std::optional<int> MulticastGroup::take_receipt(Receipt& receipt) const {
  int found = 0;
  MPI_Status status;
  PMPI_Iprobe(MPI_ANY_SOURCE, 0, receipts_.get(), &found, &status);
  if (found == 0) return std::nullopt;
  PMPI_Recv(&receipt, sizeof receipt, MPI_BYTE, status.MPI_SOURCE, 0, receipts_.get(), MPI_STATUS_IGNORE);
  return status.MPI_SOURCE;
}

void MulticastGroup::let_receipts_leave() const {
  int found = 0;
  PMPI_Iprobe(MPI_ANY_SOURCE, 0, receipts_.get(), &found, MPI_STATUS_IGNORE);
}

}  // namespace fabmark
