#include "benchmarks/one_sided/window.hpp"

#include <cstring>

#include "model/units.hpp"

namespace fabmark::rma {
namespace {

// A library may put its own words before the memory that it allocates.
constexpr std::uint64_t kWindowAlignment = 4 * kKiB;
constexpr MPI_Aint kWindowUnit = 16;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void forward_window_error(MPI_Win* /*window*/, int* code, ...) {
  MPI_Comm_call_errhandler(MPI_COMM_WORLD, *code);
}

}  // namespace

Creation creation_named(std::string_view name) {
  return name == "allocate" ? Creation::allocate : name == "create" ? Creation::create : Creation::dynamic;
}

Window::Window(Creation creation, std::byte* memory, std::uint64_t bytes, MPI_Comm comm) : base_(memory) {
  const auto size = static_cast<MPI_Aint>(bytes);
  MPI_Win made = MPI_WIN_NULL;
  switch (creation) {
    case Creation::allocate:
      // MPICH 4.0 puts to the wrong place if one rank's size leaves the next one's memory unaligned.
      error_ = MPI_Win_allocate((size + kWindowUnit - 1) / kWindowUnit * kWindowUnit, 1, MPI_INFO_NULL, comm,
                                static_cast<void*>(&base_), &made);
      break;
    case Creation::create:
      error_ = MPI_Win_create(memory, size, 1, MPI_INFO_NULL, comm, &made);
      break;
    case Creation::dynamic:
      error_ = MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &made);
      break;
  }
  if (error_ != MPI_SUCCESS) return;
  handle_ = made;
  if (creation != Creation::dynamic || bytes == 0) return;
  MPI_Win_attach(handle_, memory, size);
  MPI_Get_address(memory, &start_);
  attached_ = true;
}

Window::~Window() {
  if (attached_) MPI_Win_detach(handle_, base_);
  if (handle_ != MPI_WIN_NULL) MPI_Win_free(&handle_);
}

TeamWindow::TeamWindow(Creation creation, Buffer& usual, std::uint64_t bytes, const Venue& venue)
    : window_(creation, usual.address(), bytes + (creation == Creation::allocate ? kWindowAlignment : 0),
              venue.comm),
      buffer_(&usual),
      bytes_(bytes) {
  // A window does not inherit its communicator's handler.
  MPI_Errhandler forward = MPI_ERRHANDLER_NULL;
  MPI_Win_create_errhandler(forward_window_error, &forward);
  MPI_Win_set_errhandler(get(), forward);
  MPI_Errhandler_free(&forward);

  if (creation == Creation::allocate) {
    const std::uint64_t padding = -reinterpret_cast<std::uintptr_t>(window_.base()) % kWindowAlignment;
    buffer_ = &allocated_.emplace(Allocation(window_.base() + padding, [](std::byte* /*the window's*/) {}));
    std::memset(buffer_->address(), 0, bytes);
  }
  starts_ = venue.channel.gather_all<MPI_Aint>(window_.start() + (buffer_->address() - window_.base()));
}

MPI_Aint TeamWindow::shift_to(int target) const {
  return starts_[target] - reinterpret_cast<MPI_Aint>(buffer_->address());
}

const TeamWindow& TeamWindows::of_at_least(std::uint64_t bytes, const Spec& spec, Buffer& usual) {
  const Creation creation = creation_named(spec.value_of(kCreationAxis));
  std::optional<TeamWindow>& window = windows_[{creation, spec.sides.first, spec.sides.second}];
  // Open MPI 4 gives the windows that two groups make at one time on one host the same shared file.
  if (!window || window->bytes() < bytes)
    venue_.take_turns([&] { window.emplace(creation, usual, bytes, venue_); });
  return *window;
}

}  // namespace fabmark::rma
