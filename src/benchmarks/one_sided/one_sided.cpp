#include <fmt/format.h>

#include "benchmarks/one_sided/access.hpp"
#include "benchmarks/one_sided/window.hpp"
#include "comm/handles.hpp"
#include "measure/workspace.hpp"

namespace fabmark::rma {
namespace {

constexpr std::array kAccessAxes{&kSyncAxis, &kCreationAxis};
constexpr std::array kWindowAxes{&kCreationAxis};
constexpr std::string_view kFewSizes = "8:4MiB:x16";

bool allocates(const Spec& spec) {
  return creation_named(spec.value_of(kCreationAxis)) == Creation::allocate;
}

std::string window_obstacle(const Spec& spec) {
  if (spec.staged) return "one-sided calls cannot be staged, as the target takes no part";
  if (allocates(spec) && spec.sides != Sides{})
    return "MPI_Win_allocate gives host memory; use --creation create";
  return "";
}

std::string access_obstacle(Call call, Route route, const Spec& spec) {
  if (std::string reason = window_obstacle(spec); !reason.empty()) return reason;
  if (spec.ranks < 2) return "it needs two ranks";
  if (route == Route::to_busy_target && Traffic(call, route, spec).is_active())
    return "under this synchronisation the target cannot stay out of the library";
  if (call == Call::compare_and_swap && !spec.type->is_integer)
    return fmt::format("MPI does not define compare-and-swap on {}", spec.type->name);
  if (route == Route::all_to_one && spec.op->name == "sum" &&
      Updates::kLargestValue + (spec.ranks - 1) * Updates::kLargestOperand > spec.type->largest_exact)
    return fmt::format("the sum of so many ranks overflows {}", spec.type->name);
  if (call == Call::compare_and_swap && spec.type->size == 8 && allocates(spec) &&
      running_library().is_open_mpi() && running_library().major == 4)
    return "Open MPI 4 crashes in a 64-bit compare-and-swap in an allocated window";
  if (updates(call) && spec.sides.any(is_on_device) && running_library().is_open_mpi())
    return "Open MPI cannot accumulate in GPU memory";
  return "";
}

void adjust_access(Case& one, Call call, Route route, const Spec& spec) {
  one.slots_per_operation = 1;  // a window of messages lies side by side, as MPI forbids them to overlap
  if (route == Route::to_busy_target) {
    one.prepared_each_time = true;  // so that each operation finds the target busy anew
    one.add_figures = [](std::span<const Counters> /*visits*/, Measurement& measurement) {
      measurement.figures["target_busy_us"] = static_cast<double>(kBusyTime) / kMicrosecond;
    };
  }
  if (!one.flow) return;
  const Traffic traffic(call, route, spec);
  // With the same layout on all ranks, an origin knows the target's place from its own.
  one.send_bytes = traffic.extent(Side::send);
  one.receive_bytes = traffic.extent(Side::receive);
  one.in_rank_mean = one.in_rank_mean && !traffic.outgoing.empty();
  if (allocates(spec) && spec.bytes > 0)
    one.library_scratch =
        static_cast<double>(memory_needs(one)[Memory::host]) / static_cast<double>(spec.bytes);
}

template <Call kCall, Route kRoute, unsigned kTraits = 0>
constexpr Benchmark access(std::string_view name, std::string_view summary, std::string_view sizes = "") {
  constexpr bool kIsPair = kRoute <= Route::both_ways || kRoute == Route::to_busy_target;
  return {.name = name,
          .summary = summary,
          .grouping = kIsPair ? Grouping::one_pair : Grouping::everyone,
          .traits = kOneSided | kTraits |
                    (updates(kCall) && kCall != Call::compare_and_swap ? kReduces : 0U) |
                    (is_atomic(kCall) ? kOneElement : 0U),
          .accounting =
              [](const Spec& spec) { return Traffic(kCall, kRoute, spec).accounting(kTraits == kWindowed); },
          .flow = [](const Spec& spec, bool /*as_root*/) { return Traffic(kCall, kRoute, spec).flow(); },
          .make_operation = [](const Spec& spec,
                               Venue& venue) { return make_access(kCall, kRoute, spec, venue); },
          .obstacle = [](const Spec& spec) { return access_obstacle(kCall, kRoute, spec); },
          .axes = kAccessAxes,
          .usual_sizes = sizes,
          .adjust = [](Case& one, const Spec& spec) { adjust_access(one, kCall, kRoute, spec); }};
}

template <Call kCall>
constexpr Benchmark latency_of(std::string_view name) {
  return access<kCall, Route::there>(name, "one such call and its completion");
}

template <Call kCall>
constexpr Benchmark bandwidth_of(std::string_view name) {
  return access<kCall, Route::one_way, kWindowed>(name, "many such calls, completed together");
}

template <Call kCall>
constexpr Benchmark bi_latency_of(std::string_view name) {
  return access<kCall, Route::both_ways>(name, "one such call in each direction at once");
}

template <Call kCall>
constexpr Benchmark bi_bandwidth_of(std::string_view name) {
  return access<kCall, Route::both_ways, kWindowed>(name, "many such calls in each direction at once");
}

// A window's whole life. One element is put, so that the library cannot put any of the work off.
class WindowLife {
 public:
  WindowLife(const Spec& spec, Venue& venue)
      : creation_(creation_named(spec.value_of(kCreationAxis))),
        bytes_(spec.bytes),
        rank_(spec.rank),
        comm_(venue.comm),
        memory_(creation_ == Creation::allocate ? 1 : spec.bytes + 1) {}

  static std::string obstacle(const Spec& spec) {
    if (std::string reason = window_obstacle(spec); !reason.empty()) return reason;
    return spec.sides != Sides{} ? "making a window is timed for host memory only" : "";
  }

  static void adjust(Case& one, const Spec& /*spec*/) { one.library_scratch = 1; }

  static Flow flow(const Spec& spec, bool /*as_root*/) {
    const std::uint64_t put = std::min<std::uint64_t>(spec.bytes, 1);
    const Tile content = message_tile(spec.rank, spec.rank);
    return {{{Side::send, 0, put, content}}, {{Side::receive, 0, put, content}}};
  }

  void run(Slots& slots) const {
    const Window window(creation_, memory_.address(), bytes_, comm_);
    MPI_Win_fence(0, window.get());
    if (bytes_ > 0) MPI_Put(slots.send, 1, MPI_BYTE, rank_, window.start(), 1, MPI_BYTE, window.get());
    MPI_Win_fence(0, window.get());
    if (bytes_ > 0) *slots.receive = *window.base();
    slots.advance();
  }

 private:
  Creation creation_;
  std::uint64_t bytes_;
  int rank_;
  MPI_Comm comm_;
  // Its own: inside the memory of another window, MPICH 4.0 puts to the wrong place.
  HostBuffer memory_;
};

constexpr std::array kOneSided{
    latency_of<Call::put>("put-latency"),
    bandwidth_of<Call::put>("put-bandwidth"),
    bi_latency_of<Call::put>("put-bi-latency"),
    bi_bandwidth_of<Call::put>("put-bi-bandwidth"),
    latency_of<Call::get>("get-latency"),
    bandwidth_of<Call::get>("get-bandwidth"),
    bi_latency_of<Call::get>("get-bi-latency"),
    bi_bandwidth_of<Call::get>("get-bi-bandwidth"),
    latency_of<Call::accumulate>("accumulate-latency"),
    bandwidth_of<Call::accumulate>("accumulate-bandwidth"),
    bi_latency_of<Call::accumulate>("accumulate-bi-latency"),
    bi_bandwidth_of<Call::accumulate>("accumulate-bi-bandwidth"),
    latency_of<Call::get_accumulate>("get-accumulate-latency"),
    bandwidth_of<Call::get_accumulate>("get-accumulate-bandwidth"),
    bi_latency_of<Call::get_accumulate>("get-accumulate-bi-latency"),
    bi_bandwidth_of<Call::get_accumulate>("get-accumulate-bi-bandwidth"),
    latency_of<Call::fetch_and_op>("fetch-and-op-latency"),
    bandwidth_of<Call::fetch_and_op>("fetch-and-op-bandwidth"),
    bi_latency_of<Call::fetch_and_op>("fetch-and-op-bi-latency"),
    bi_bandwidth_of<Call::fetch_and_op>("fetch-and-op-bi-bandwidth"),
    latency_of<Call::compare_and_swap>("compare-and-swap-latency"),
    bandwidth_of<Call::compare_and_swap>("compare-and-swap-bandwidth"),
    bi_latency_of<Call::compare_and_swap>("compare-and-swap-bi-latency"),
    bi_bandwidth_of<Call::compare_and_swap>("compare-and-swap-bi-bandwidth"),
    access<Call::put, Route::one_to_all, kWindowed>("one-put-all", "rank 0 puts to every other rank",
                                                    kFewSizes),
    access<Call::get, Route::one_to_all, kWindowed>("one-get-all", "rank 0 gets from every other rank",
                                                    kFewSizes),
    access<Call::put, Route::all_to_all, kWindowed>("all-put-all", "every rank puts to every other",
                                                    kFewSizes),
    access<Call::get, Route::all_to_all, kWindowed>("all-get-all", "every rank gets from every other",
                                                    kFewSizes),
    access<Call::put, Route::neighbours>("exchange-put", "every rank puts to both neighbours", kFewSizes),
    access<Call::get, Route::neighbours>("exchange-get", "every rank gets from both neighbours", kFewSizes),
    access<Call::accumulate, Route::all_to_one>(
        "all-accumulate-one", "the other ranks accumulate to one place of rank 0", kFewSizes),
    access<Call::put, Route::to_busy_target>("busy-target-put",
                                             "a put to a rank that stays out of MPI for 1 ms", kFewSizes),
    Benchmark{.name = "window",
              .summary = "making a window, using it once and freeing it",
              .grouping = Grouping::everyone,
              .accounting = [](const Spec& /*spec*/) { return Accounting{}; },
              .flow = WindowLife::flow,
              .make_operation = make_timed<WindowLife>,
              .obstacle = WindowLife::obstacle,
              .axes = kWindowAxes,
              .usual_sizes = kFewSizes,
              .adjust = WindowLife::adjust},
};

}  // namespace
}  // namespace fabmark::rma

std::span<const fabmark::Benchmark> fabmark::one_sided_benchmarks() { return rma::kOneSided; }
