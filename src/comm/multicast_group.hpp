#pragma once

#include <optional>
#include <set>

#include "comm/channel.hpp"
#include "comm/handles.hpp"
#include "comm/multicast_socket.hpp"

namespace fabmark {

// A receiver's answer to the root's question, or its last word on a transfer.
struct Receipt {
  struct Gap {
    std::uint64_t begin;
    std::uint64_t end;
  };

  std::uint64_t asked_after = 0;  // how many datagrams the root had sent by then, repairs included
  bool is_complete = false;
  std::uint32_t gap_count = 0;
  std::array<Gap, 60> gaps{};  // later ones wait for the next question
};

// A team's multicast group, and the way back to a root. Receipts go through MPI, which loses none, so a
// receiver that has everything may leave.
class MulticastGroup {
 public:
  // All members call these together, and all throw the same runtime_error.
  MulticastGroup(MPI_Comm comm, const Channel& team, std::string_view interface);
  void check_reach(int root);

  // Such as "239.255.3.4 on eth0".
  const std::string& place() const { return place_; }
  const Channel& team() const { return team_; }
  MulticastSocket& socket() { return *socket_; }
  // How many datagrams can wait at any member.
  std::uint64_t capacity() const { return capacity_; }
  std::string member(int rank) const;

  // From here on, the datagrams of earlier transfers are stale. Every member calls it for every transfer.
  void next_transfer() { ++transfer_; }
  DatagramHeader header(DatagramKind kind, std::uint64_t index) const {
    return {team_number_, transfer_, kind, index};
  }
  bool is_current(const DatagramHeader& header) const {
    return header.team == team_number_ && header.transfer == transfer_;
  }

  void send_receipt(const Receipt& receipt, int root) const;
  // The rank that it came from, if one has come.
  std::optional<int> take_receipt(Receipt& receipt) const;
  // Some libraries finish sending a receipt only during a later call.
  void let_receipts_leave() const;

 private:
  bool hears_greeting();

  const Channel& team_;
  Communicator receipts_;
  std::vector<std::string> hosts_;
  std::string place_;
  std::optional<MulticastSocket> socket_;
  std::uint64_t capacity_ = 0;
  std::uint64_t team_number_ = 0;
  std::uint32_t transfer_ = 0;
  std::set<int> checked_roots_;
};

}  // namespace fabmark
