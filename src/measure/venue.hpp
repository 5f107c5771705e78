#pragma once

#include <map>
#include <memory>
#include <typeindex>

#include "comm/channel.hpp"

namespace fabmark {

// This rank's place in a team whose groups run side by side. Most teams are one group.
struct GroupSeat {
  const Channel& team;
  const Channel& group;
  int index = 0;
  std::span<const int> sizes;  // of all groups, in the order of the team's ranks
};

// What a team's operations share from one visit to the next.
class Venue {
 public:
  Venue(MPI_Comm team_comm, const GroupSeat& own_seat, std::byte* staging_area)
      : seat(own_seat), comm(team_comm), channel(own_seat.group), staging(staging_area) {}

  // The team's one `Resource`, such as a NCCL communicator. All members make it together, on first use.
  template <class Resource>
  Resource& kept() {
    std::shared_ptr<void>& resource = kept_[typeid(Resource)];
    if (!resource) resource = std::make_shared<Resource>(*this);
    return *static_cast<Resource*>(resource.get());
  }

  // Where several groups of ranks run side by side, they all call it, and do `work` one after the other.
  void take_turns(const auto& work) const {
    for (int turn = 0; turn < std::ssize(seat.sizes); ++turn) {
      if (turn == seat.index) work();
      seat.team.largest(0);
    }
  }

  GroupSeat seat;
  MPI_Comm comm;
  const Channel& channel;
  std::byte* staging;  // pinned memory, as much as the case asked for

 private:
  std::map<std::type_index, std::shared_ptr<void>> kept_;
};

}  // namespace fabmark
