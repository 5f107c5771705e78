// Each rank greets the next, while a second coroutine waits in vain for a message that nobody sends.
//   mpirun -n 4 ring
#include <fabmark/mpi.hpp>
#include <iostream>

using namespace fabmark::coro;
using namespace std::chrono_literals;

namespace {

constexpr int kGreeting = 1;
constexpr int kNeverSent = 2;

Task<> greet(MpiEndpoint& world) {
  const std::string own = "hello from rank " + std::to_string(world.rank());
  auto sending = world.send(own.data(), own.size(), (world.rank() + 1) % world.size(), kGreeting);
  std::string theirs;  // of unknown size
  co_await world.receive(theirs, kAnySource, kGreeting);
  co_await sending;
  std::cout << theirs + "\n";
}

Task<> wait_in_vain(MpiEndpoint& world) {
  int number = 0;
  try {
    co_await world.receive(&number, sizeof number, 0, kNeverSent).within(10ms);
  } catch (const Error& error) {
    std::cout << error.what() + std::string("\n");
  }
}

}  // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  {
    MpiEndpoint world(MPI_COMM_WORLD);
    std::array tasks{greet(world), wait_in_vain(world)};
    world.run(when_all(tasks));
  }
  MPI_Finalize();
}
