#include "python/runtime.hpp"

#include <dlfcn.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <map>

#include "comm/world.hpp"
#include "python/cuda_driver.hpp"
#include "system/launcher.hpp"

namespace fabmark::python {
namespace {

// By purpose, since that order is the same on every rank. They are left behind, because Python may be gone.
std::multimap<int, Hub*> kept_hubs;
pid_t starter_of_mpi = 0;

int close_hubs(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*state*/) {
  for (const auto& [purpose, hub] : kept_hubs) hub->say_goodbye();
  for (const auto& [purpose, hub] : kept_hubs) hub->close_for_good();
  pause_before_finalize();
  return MPI_SUCCESS;
}

bool has_mpi_ended() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  return has_ended != 0;
}

// The other ranks would wait for ever for one that has failed.
void end_mpi(int status, void* /*unused*/) {
  if (getpid() != starter_of_mpi || has_mpi_ended()) return;
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (status != 0 && size > 1) abort_job(status);
  MPI_Finalize();
}

void start_mpi() {
  if (has_mpi_ended()) throw std::runtime_error("MPI has been finalized");
  int has_begun = 0;
  int level = 0;
  MPI_Initialized(&has_begun);
  if (has_begun == 0) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
    starter_of_mpi = getpid();
    on_exit(end_mpi, nullptr);
  }
  MPI_Query_thread(&level);
  if (level != MPI_THREAD_MULTIPLE) {
    throw std::runtime_error(
        "fabmark needs MPI_THREAD_MULTIPLE, and MPI was started with less; leave mpi4py.rc.thread_level at "
        "its default");
  }
}

MPI_Comm communicator_with(std::optional<int> handle) {
  return handle ? MPI_Comm_f2c(*handle) : MPI_COMM_WORLD;
}

}  // namespace

fabmark::Communicator communicator_for(std::optional<int> handle, int purpose) {
  constexpr int kFirstTag = 32000;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm made = MPI_COMM_NULL;
  MPI_Comm_group(communicator_with(handle), &group);
  const int code = MPI_Comm_create_group(communicator_with(handle), group, kFirstTag + purpose, &made);
  MPI_Group_free(&group);
  if (code != MPI_SUCCESS) throw coro::Error(coro::Failure::transport, "MPI could not make a communicator");
  return fabmark::Communicator(made);
}

void keep_until_finalize(std::unique_ptr<Hub> hub, int purpose) {
  if (kept_hubs.empty()) {
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_hubs, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  }
  kept_hubs.emplace(purpose, hub.release());
}

void define_runtime(nb::module_& module) {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(Gil::stop_lending));
  define_cuda_driver(module);
  module.def("start_mpi", start_mpi);
  // Asking the library would not do: another that is loaded first answers in its place.
#ifdef OPEN_MPI
  module.attr("IS_FOR_OPEN_MPI") = true;
#else
  module.attr("IS_FOR_OPEN_MPI") = false;
#endif
  module.def("library_path", [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(PMPI_Init), &library);
    return library.dli_fname;
  });
  module.def("is_launched", [] { return !Launch::from_environment().launcher.empty(); });
  module.def(
      "place_in",
      [](std::optional<int> handle) {
        std::pair<int, int> place;
        MPI_Comm_rank(communicator_with(handle), &place.first);
        MPI_Comm_size(communicator_with(handle), &place.second);
        return place;
      },
      nb::arg().none());

  nb::class_<Hub>(module, "Hub")
      .def_prop_ro("descriptor", &Hub::descriptor)
      .def("close", &Hub::close)
      .def("step", [](Hub& hub) {
        const Hub::Stepped stepped = hub.step();
        return nb::make_tuple(stepped.futures, stepped.nap_s, stepped.is_awaited);
      });
}

}  // namespace fabmark::python
