#include "benchmarks/one_sided/epochs.hpp"

#include <set>

namespace fabmark::rma {
namespace {

std::vector<int> distinct_peers(const std::vector<Traffic::Leg>& legs) {
  std::set<int> peers;
  for (const Traffic::Leg& leg : legs) peers.insert(leg.peer);
  return {peers.begin(), peers.end()};
}

MPI_Group group_within(MPI_Comm comm, const std::vector<int>& ranks) {
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Group some = MPI_GROUP_NULL;
  MPI_Comm_group(comm, &all);
  MPI_Group_incl(all, static_cast<int>(ranks.size()), ranks.data(), &some);
  MPI_Group_free(&all);
  return some;
}

}  // namespace

Epochs::Epochs(const Traffic& traffic, MPI_Win window, const Venue& venue)
    : window_(window),
      channel_(venue.channel),
      sync_(traffic.sync),
      is_active_(traffic.is_active()),
      takes_turns_(traffic.takes_turns),
      answers_(traffic.takes_turns && traffic.rank != 0),
      is_target_(!traffic.incoming.empty()),
      lock_type_(fetches(traffic.call) ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED),  // as in OMB
      targets_(distinct_peers(traffic.outgoing)) {
  if (targets_.size() == 1) only_target_ = targets_.front();
  if (sync_ != Sync::pscw) return;
  if (!targets_.empty()) target_group_ = Group(group_within(venue.comm, targets_));
  if (is_target_) origin_group_ = Group(group_within(venue.comm, distinct_peers(traffic.incoming)));
}

// The gate, which comes next, is the barrier between a target's writing and the first call.
void Epochs::enter() const {
  if (is_active_) return;
  reconcile_own_window();
  if (!holds_lock()) return;
  only_target_ ? MPI_Win_lock(MPI_LOCK_SHARED, *only_target_, 0, window_) : MPI_Win_lock_all(0, window_);
}

void Epochs::leave() const {
  if (sync_ == Sync::fence) MPI_Win_fence(MPI_MODE_NOSUCCEED, window_);
  if (holds_lock()) only_target_ ? MPI_Win_unlock(*only_target_, window_) : MPI_Win_unlock_all(window_);
  // A passive target waits here, inside the library, while the origins work.
  channel_.largest(0);
  if (!is_active_) reconcile_own_window();
}

// Locking and unlocking make a rank's own view of its window agree with that of the others.
void Epochs::reconcile_own_window() const {
  if (!is_target_) return;
  MPI_Win_lock(MPI_LOCK_SHARED, channel_.rank(), 0, window_);
  MPI_Win_sync(window_);
  MPI_Win_unlock(channel_.rank(), window_);
}

}  // namespace fabmark::rma
