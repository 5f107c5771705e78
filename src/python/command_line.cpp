#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "benchmarks/layers/layers.hpp"
#include "benchmarks/layers/loop_watch.hpp"
#include "benchmarks/messages/message_patterns.hpp"
#include "cli/dispatch.hpp"
#include "python/parts.hpp"

// fabmark's command line with the layers of fabmark._layers.
namespace fabmark::python {
namespace {

nb::module_ python_layers() { return nb::module_::import_("fabmark._layers"); }

// One call of Operation::time, as Python works through it. The event loop has to be running before the clock
// starts.
struct Timings {
  Gate& gate;
  Slots& slots;
  LoopWatch& watch;
  std::span<Timed> left;
  std::uint64_t messages;  // in each

  void start() const {
    watch.begin_timing();
    left.front().begin = gate.open();
  }
  void stop() {
    left.front().end = now();
    watch.end_timing();
    left = left.subspan(1);
    for (std::uint64_t i = 0; i < messages; ++i) slots.advance();
  }
};

// A team's Python links, by layer.
class PythonLinks {
 public:
  explicit PythonLinks(Venue& venue) : team_(python_layers().attr("Team")(MPI_Comm_c2f(venue.comm))) {}
  PythonLinks(const PythonLinks&) = delete;
  PythonLinks& operator=(const PythonLinks&) = delete;
  ~PythonLinks() {
    if (!nb::steal(PyObject_CallMethod(team_.ptr(), "close", nullptr))) PyErr_WriteUnraisable(team_.ptr());
  }
  const nb::object& team() const { return team_; }

 private:
  nb::object team_;
};

class PythonOperation final : public Operation {
 public:
  PythonOperation(std::string_view layer, const Benchmark& benchmark, const Spec& spec, Venue& venue)
      : measure_(venue.kept<PythonLinks>().team().attr("prepare")(
            layer, spec.bytes, is_on_device(spec.memory()), benchmark.has(kWindowed) ? spec.window : 0)),
        window_(spec.window),
        watch_(venue.comm) {}

  Counters counters() const override { return watch_.counters(); }
  void time(Gate& gate, Slots& slots, std::uint64_t /*first_number*/, int batch,
            std::span<Timed> out) override {
    Timings timings{gate, slots, watch_, out, static_cast<std::uint64_t>(batch) * window_};
    measure_(nb::cast(&timings, nb::rv_policy::reference));
  }

 private:
  nb::object measure_;
  int window_;
  LoopWatch watch_;
};

constexpr std::array<std::string_view, 7> kPythonLayerNames{
    "mpi-asyncio", "ucx-asyncio", "mpi4py", "mpi4py-sleep", "ucxx", "dask-mpi", "dask-tcp"};

template <std::size_t Index>
const Layer kPythonLayer{
    .name = kPythonLayerNames[Index],
    .why_unavailable =
        [] {
          return nb::cast<std::string>(python_layers().attr("why_unavailable")(kPythonLayerNames[Index]));
        },
    .obstacle =
        [](const Benchmark& benchmark, const Spec& /*spec*/) {
          const bool is_carried = benchmark.name == "latency" || benchmark.name == "bandwidth";
          return std::string(is_carried ? "" : "the Python layers carry only latency and bandwidth");
        },
    .make_operation = [](const Benchmark& benchmark, const Spec& spec,
                         Venue& venue) -> std::unique_ptr<Operation> {
      return std::make_unique<PythonOperation>(kPythonLayerNames[Index], benchmark, spec, venue);
    },
    .version =
        [] { return nb::cast<std::string>(python_layers().attr("version")(kPythonLayerNames[Index])); },
    .adjust =
        [](Case& one, const Benchmark& benchmark, const Spec& spec) {
          LoopWatch::add_cpu_share(one, benchmark, spec);
          one.is_interpreted = true;
        },
    .objection_to_gpu =
        [](bool assume_aware) {
          return nb::cast<std::string>(
              python_layers().attr("objection_to_gpu")(kPythonLayerNames[Index], assume_aware));
        },
    .needs_threads = true};

int run_command_line(std::vector<std::string> program, std::vector<std::string> arguments) {
  Invocation invocation{.program = std::move(program),
                        .arguments = std::move(arguments),
                        .usual_benchmarks = {"latency", "bandwidth"},
                        .usual_layers = {&kMpiLayer, &kMpiCoroLayer, &kUcxLayer, &kUcxCoroLayer}};
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    for (const Layer* layer : {&kPythonLayer<Index>...}) {
      add_layer(*layer);
      invocation.usual_layers.push_back(layer);
    }
  }(std::make_index_sequence<kPythonLayerNames.size()>());
  return dispatch(invocation, {define_run, define_list});
}

}  // namespace

void define_command_line(nb::module_& module) {
  const auto area = [](const std::byte* first, std::uint64_t stride) {
    return nb::make_tuple(reinterpret_cast<std::uintptr_t>(first), stride);
  };
  nb::class_<Timings>(module, "Timings")
      .def_ro("messages", &Timings::messages)
      .def_prop_ro("left", [](const Timings& self) { return self.left.size(); })
      .def_prop_ro("outgoing",
                   [=](const Timings& self) { return area(self.slots.send, self.slots.send_stride); })
      .def_prop_ro("incoming",
                   [=](const Timings& self) { return area(self.slots.receive, self.slots.receive_stride); })
      .def("start", &Timings::start)
      .def("stop", &Timings::stop)
      .def("have_all_stopped", [](Timings& self) { return self.watch.have_all_stopped(); });
  module.def("run_command_line", run_command_line);
  module.def("objection_to_gpu", [](std::string_view transport, bool assume_aware) {
    return (transport == "ucx" ? kUcxLayer : kMpiLayer).objection_to_gpu(assume_aware);
  });
  module.def("why_no_ucx", [] { return kUcxLayer.why_unavailable(); });
}

}  // namespace fabmark::python
