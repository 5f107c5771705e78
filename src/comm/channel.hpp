#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace fabmark {

enum class Waiting {
  spin,   // with a core to itself
  yield,  // on a shared core
  nap,    // while others measure
};

// The engine's own messages among some ranks, of which the first leads. Every operation takes O(log p) steps.
//
// It uses point-to-point calls through PMPI, so that neither the collectives under test nor a tool that
// intercepts MPI calls can change how ranks are started and figures collected.
class Channel {
 public:
  // `members` are ranks in `comm`, this process among them.
  Channel(MPI_Comm comm, std::vector<int> members, Waiting waiting);

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(members_.size()); }
  bool leads() const { return rank_ == 0; }
  Waiting waiting() const { return waiting_; }

  // The tree that messages from the leader follow. Children come with the largest subtree first.
  int parent() const { return rank_ & (rank_ - 1); }
  const std::vector<int>& children() const { return children_; }

  template <class T>
  void send(std::span<T> values, int to) const {
    static_assert(std::is_trivially_copyable_v<T>);
    send_bytes(std::as_bytes(values), to);
  }

  template <class T>
  void receive(std::span<T> values, int from) const {
    static_assert(std::is_trivially_copyable_v<T>);
    receive_bytes(std::as_writable_bytes(values), from);
  }

  template <class T>
  void broadcast(std::span<T> values) const {
    if (!leads()) receive(values, parent());
    for (const int child : children_) send(values, child);
  }

  template <class T>
  T broadcast_one(T value) const {
    broadcast(std::span(&value, 1));
    return value;
  }

  // Leaves the leader with everyone's values merged, element by element, through `merge(into, other)`.
  template <class T>
  void reduce(std::span<T> values, auto merge) const {
    std::vector<T> other(children_.empty() ? 0 : values.size());
    for (auto child = children_.rbegin(); child != children_.rend(); ++child) {
      receive(std::span(other), *child);
      for (std::size_t i = 0; i < values.size(); ++i) merge(values[i], other[i]);
    }
    if (!leads()) send(values, parent());
  }

  // Everyone gets everyone's value, by rank.
  template <class T>
  std::vector<T> gather_all(const T& mine) const {
    std::vector<T> all(members_.size());
    const auto subtree = [&](int top) {
      return std::span(all).subspan(top, std::min(top & -top, size() - top));
    };
    all[rank_] = mine;
    for (const int child : children_) receive(subtree(child), child);
    if (!leads()) send(subtree(rank_), parent());
    broadcast(std::span(all));
    return all;
  }

  // Sends `outgoing` to the rank `distance` higher, modulo the size, and receives from the one as much lower.
  void shift(std::span<const std::byte> outgoing, std::span<std::byte> incoming, int distance) const;

  bool has_message_from(int rank) const;

  // Everyone gets the largest value, at nearly the same time. It is also a barrier.
  std::int64_t largest(std::int64_t value) const;

  // Everyone gets the text of the lowest rank that has one.
  std::string first_text(const std::string& mine) const;

  void wait(MPI_Request& request) const;

 private:
  void send_bytes(std::span<const std::byte> bytes, int to) const;
  void receive_bytes(std::span<std::byte> bytes, int from) const;

  MPI_Comm comm_;
  std::vector<int> members_;
  Waiting waiting_;
  int rank_;
  std::vector<int> children_;
};

}  // namespace fabmark
