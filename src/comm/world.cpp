#include "comm/world.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

#include "model/error.hpp"

namespace fabmark {

namespace {

std::function<void(const std::string&)> error_handler;
StartUp measured_start_up;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void forward_error(MPI_Comm* /*comm*/, int* code, ...) {
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(*code, text.data(), &length);
  text.resize(length);
  std::ranges::replace(text, '\n', ' ');
  error_handler(text);
}

}  // namespace

World::World(bool thread_multiple) {
  const auto before = std::chrono::steady_clock::now();
  // The watchdog's thread calls only MPI_Abort. Any thread level above SINGLE would turn on Open MPI's locks,
  // and so measure a slower library than most applications use.
  if (int given = 0; thread_multiple) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &given);
  } else {
    MPI_Init(nullptr, nullptr);
  }
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - before;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  control_ = Communicator(copy);

  StartUp own{took.count(), took.count(), took.count(), 1};
  everyone().reduce(std::span(&own, 1), [](StartUp& into, const StartUp& other) {
    into = {std::min(into.fastest_us, other.fastest_us), std::max(into.slowest_us, other.slowest_us),
            into.summed_us + other.summed_us, into.ranks + other.ranks};
  });
  measured_start_up = everyone().broadcast_one(own);
}

const StartUp& World::start_up() { return measured_start_up; }

void World::require_thread_multiple() const {
  agree([] {
    int given = 0;
    MPI_Query_thread(&given);
    if (given != MPI_THREAD_MULTIPLE)
      throw UsageError("threads need MPI_THREAD_MULTIPLE, which this MPI lacks");
  });
}

Channel World::everyone(Waiting waiting) const {
  std::vector<int> all(size_);
  std::ranges::iota(all, 0);
  return channel(std::move(all), waiting);
}

void World::agree(const std::function<void()>& step) const {
  std::string mine;
  try {
    step();
  } catch (const UsageError& error) {
    mine = error.what();
  }
  if (const std::string first = everyone().first_text(mine); !first.empty()) throw UsageError("{}", first);
}

void World::on_error(std::function<void(const std::string&)> handler) const {
  error_handler = std::move(handler);
  MPI_Errhandler forward = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(forward_error, &forward);
  // Later communicators inherit it.
  for (MPI_Comm comm : {MPI_COMM_WORLD, MPI_COMM_SELF, control_.get()})
    MPI_Comm_set_errhandler(comm, forward);
  MPI_Errhandler_free(&forward);
}

void World::finalize() {
  everyone().largest(0);
  pause_before_finalize();
  control_ = Communicator();
  MPI_Finalize();
}

// MPICH 4 over UCX stops answering once its own connections are closed, and a rank that comes later then
// waits for ever. So no rank may answer another's closing before it has begun its own.
void pause_before_finalize() {
  const Library& library = running_library();
  if (library.family == Family::mpich && library.major < 5 && library_name().contains("ucx"))
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
}

void abort_job(int status) {
  // The launcher drops what it has not passed on by then.
  std::fflush(nullptr);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  PMPI_Abort(MPI_COMM_WORLD, status);
}

}  // namespace fabmark
