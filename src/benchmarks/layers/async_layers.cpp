#include "benchmarks/layers/coroutine_link.hpp"
#include "benchmarks/layers/layers.hpp"
#include "benchmarks/layers/loop_watch.hpp"
#include "fabmark/mpi.hpp"
#ifdef FABMARK_HAS_UCX
#include "benchmarks/layers/ucx_link.hpp"
#endif

// The coroutine layers, and raw UCX beside them.
namespace fabmark {
namespace {

#ifdef FABMARK_HAS_UCX

std::string ucx_objection_to_gpu(bool /*assume_aware*/) {
  return coro::UcxTransport::takes_cuda_memory()
             ? ""
             : "UCX " + coro::UcxTransport::version() +
                   " has no CUDA support here, and would crash on GPU memory";
}

#endif

// What these links share.
template <class Link>
class AsyncLink : public Link {
 public:
  AsyncLink(const Spec& spec, Venue& venue) : Link(spec, venue), watch_(venue.comm) {}

  void send_and_receive(const std::byte* from, int to_peer, std::byte* into, int from_peer) {
    this->post_receive(into, from_peer);
    this->post_send(from, to_peer);
    this->complete_posted();
  }

  void begin_timing() { watch_.begin_timing(); }
  void end_timing() {
    watch_.end_timing();
    while (!watch_.have_all_stopped()) this->progress();
  }
  Counters counters() const { return watch_.counters(); }

 private:
  LoopWatch watch_;
};

template <class Link>
constexpr Layer async_layer(std::string_view name, std::string (*why_unavailable)(),
                            std::string (*objection_to_gpu)(bool) = mpi_objection_to_gpu,
                            std::string (*version)() = nullptr) {
  return {.name = name,
          .why_unavailable = why_unavailable,
          .obstacle =
              [](const Benchmark& benchmark, const Spec& /*spec*/) {
                return std::string(benchmark.pattern != nullptr && benchmark.load == nullptr
                                       ? ""
                                       : "this layer carries only the basic point-to-point benchmarks");
              },
          .make_operation = over_link<AsyncLink<Link>>,
          .version = version,
          .axes = kProgressAxes,
          .adjust = LoopWatch::add_cpu_share,
          .objection_to_gpu = objection_to_gpu};
}

}  // namespace

const Layer kMpiCoroLayer =
    async_layer<CoroutineLink<coro::MpiTransport>>("mpi-coro", [] { return std::string(); });

#ifdef FABMARK_HAS_UCX
const Layer kUcxLayer = async_layer<RawUcxLink>("ucx", coro::UcxTransport::why_unavailable,
                                                ucx_objection_to_gpu, coro::UcxTransport::version);
const Layer kUcxCoroLayer = async_layer<CoroutineLink<coro::UcxTransport>>(
    "ucx-coro", coro::UcxTransport::why_unavailable, ucx_objection_to_gpu, coro::UcxTransport::version);
#else
namespace {

constexpr Layer without_ucx(std::string_view name) {
  return async_layer<CoroutineLink<coro::MpiTransport>>(
      name, [] { return std::string("this fabmark was built without UCX's headers"); });
}

}  // namespace

const Layer kUcxLayer = without_ucx("ucx");
const Layer kUcxCoroLayer = without_ucx("ucx-coro");
#endif

}  // namespace fabmark
