#pragma once

#include <map>

#include "comm/multicast_group.hpp"

// Reliable broadcast over a multicast group. Among its datagrams the root sends questions. A receiver answers
// each with what it lacks, which also tells the root how far it has read.
namespace fabmark {

// Messages of one size, cut into numbered datagrams. An empty message takes one too.
class Cargo {
 public:
  Cargo() = default;
  Cargo(std::span<std::byte> first, std::uint64_t messages, std::uint64_t stride, std::uint64_t payload);

  std::uint64_t datagrams() const { return messages_ * per_message_; }
  std::span<std::byte> part(std::uint64_t index) const;

 private:
  std::span<std::byte> first_;
  std::uint64_t messages_ = 0;
  std::uint64_t stride_ = 0;
  std::uint64_t payload_ = 0;
  std::uint64_t per_message_ = 0;
};

struct DatagramCounts {
  std::uint64_t needed = 0;
  std::uint64_t repaired = 0;
};

class MulticastSender {
 public:
  explicit MulticastSender(MulticastGroup& group) : group_(group), window_(group.capacity()) {}

  // Returns when each datagram has been sent once.
  void send(const Cargo& cargo);
  // Repairs until every receiver has all of it. Throws runtime_error if one stops answering.
  void settle();

  const DatagramCounts& counts() const { return counts_; }

 private:
  bool send_some();
  void ask();
  bool read_receipts();
  void note_gaps(const Receipt& receipt);
  void wait_for_receipt();

  MulticastGroup& group_;
  DatagramCounts counts_;
  std::uint64_t window_;  // the most datagrams that a receiver may have yet to read
  std::vector<Datagram> burst_;

  // Of one transfer. Moments are counts of the datagrams sent, repairs included.
  Cargo cargo_;
  std::uint64_t next_index_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t asked_at_ = 0;
  std::uint64_t narrowed_at_ = 0;
  std::vector<std::uint64_t> read_until_;  // by rank
  std::set<std::uint64_t> to_repair_;
  std::map<std::uint64_t, std::uint64_t> repaired_at_;
};

class MulticastReceiver {
 public:
  explicit MulticastReceiver(MulticastGroup& group) : group_(group) {}

  // Returns when every byte is in place.
  void receive(const Cargo& cargo, int root);
  // Tells the root so.
  void settle();

  const DatagramCounts& counts() const { return counts_; }

 private:
  void store(const Datagram& datagram, const Cargo& cargo);
  void answer(const Datagram& question, int root) const;

  MulticastGroup& group_;
  DatagramCounts counts_;
  std::vector<bool> has_;
  std::uint64_t first_missing_ = 0;
  std::optional<int> waiting_root_;
};

}  // namespace fabmark
