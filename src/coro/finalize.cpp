#include <mutex>

#include "fabmark/endpoint.hpp"

namespace fabmark::coro::detail {
namespace {

std::mutex finalize_mutex;

// Never destroyed: if the process exits without MPI_Finalize, the actions must not release MPI handles.
std::vector<std::function<void()>>& get_finalize_actions() {
  static auto* const actions = new std::vector<std::function<void()>>;
  return *actions;
}

int run_finalize_actions(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*state*/) {
  for (const auto& action : std::exchange(get_finalize_actions(), {})) action();
  return MPI_SUCCESS;
}

}  // namespace

void run_at_finalize(std::function<void()> action) {
  const std::scoped_lock lock(finalize_mutex);
  if (get_finalize_actions().empty()) {
    // MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI is still usable.
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run_finalize_actions, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    MPI_Comm_free_keyval(&key);
  }
  get_finalize_actions().push_back(std::move(action));
}

}  // namespace fabmark::coro::detail
