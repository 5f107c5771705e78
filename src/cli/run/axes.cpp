#include "cli/run/axes.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "benchmarks/catalogue.hpp"
#include "benchmarks/modes.hpp"
#include "benchmarks/planning/sweeps.hpp"
#include "model/quantities.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

constexpr int kMostRanks = 1 << 24;

using Item = const std::string&;

std::vector<std::string> names_in(const auto& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

template <Trait Needed>
bool has(const Benchmark& benchmark) {
  return benchmark.has(Needed);
}

void read_sizes(Request& request, Item item) {
  const std::vector<std::uint64_t> sizes = parse_sizes(item);
  const auto added = request.sizes.insert(request.sizes.end(), sizes.begin(), sizes.end());
  std::ranges::inplace_merge(request.sizes, added);
  if (request.sizes.size() > kMostSizes)
    throw UsageError("that is more than the limit of {} sizes", kMostSizes);
}

bool is_between_hosts(const Benchmark& benchmark) { return benchmark.grouping == Grouping::hosts; }

void read_peers(Request& request, Item item) {
  if (request.peers) throw UsageError("it takes one value");
  if (item != "all" && !to_number<int>(item)) throw UsageError("'{}' is neither a number nor 'all'", item);
  request.peers = item == "all" ? kMostRanks : parse_count(item, 1, kMostRanks);
}

std::vector<std::string> layer_names() {
  std::vector<std::string> names;
  for (const Layer* layer : all_layers()) names.emplace_back(layer->name);
  return names;
}

void read_layer(Request& request, Item item) {
  for (const Layer* layer : all_layers()) {
    if (layer->name == item) request.layers.push_back(layer);
  }
}

std::vector<Axis> shared_axes() {
  return {
      {"sizes",
       "Bytes: 1:4MiB (doubling; the default, to 1MiB for collectives), 0,8,64KiB or 4000:4200:+20",
       {},
       read_sizes},
      {"ranks",
       "How many of the job's ranks take part (all)",
       {},
       [](Request& request, Item item) { request.ranks.push_back(parse_count(item, 2, kMostRanks)); }},
      {"streams",
       "Independent instances at once, over the same hosts (1)",
       {},
       [](Request& request, Item item) { request.streams.push_back(parse_count(item, 1, kMostRanks)); }},
      {"mode",
       "The kind of MPI call",
       {kModeNames.begin(), kModeNames.end()},
       [](Request& request, Item item) {
         request.modes.push_back(static_cast<Mode>(std::ranges::find(kModeNames, item) - kModeNames.begin()));
       }},
      {"memory",
       "host (the default), pinned, cuda, managed, or one for each side as in cuda:host",
       {},
       [](Request& request, Item item) { request.memories.push_back(parse_sides(item)); }},
      {"residency",
       "Where managed memory lies before each operation",
       {"device", "host"},
       [](Request& request, Item item) { request.resides_on_host.push_back(item == "host"); }},
      {"layer", "What carries the messages", layer_names(), read_layer},
      {"buffers",
       "Reused, out of the caches, or one for each message",
       {"hot", "cold", "separate"},
       [](Request& request, Item item) { request.buffers.push_back(item); }},
      {"validate",
       "Validate thousands of messages of each series, or every message, each in a buffer of its own",
       {"sample", "all"},
       [](Request& request, Item item) { request.validates_all.push_back(item == "all"); },
       [](const Benchmark& benchmark) { return !is_between_hosts(benchmark); }},
      {"datatype", "Element type (byte; float for reductions)", names_in(kElementTypes),
       [](Request& request, Item item) {
         request.datatypes.push_back(&find_named(kElementTypes, "datatype", item));
       }},
      {"window",
       "Messages in flight (64; fewer large ones, where those fill the link)",
       {},
       [](Request& request, Item item) { request.windows.push_back(parse_count(item, 1, 65536)); },
       has<kWindowed>},
      {"pairs",
       "Pairs at work at once (half the ranks)",
       {},
       [](Request& request, Item item) { request.pairs.push_back(parse_count(item, 1, kMostRanks)); },
       [](const Benchmark& benchmark) { return benchmark.grouping == Grouping::pairs; }},
      {"peers",
       "Hosts that links pairs each host with: a number, or all (all up to 64 hosts, then fewer, down to 8)",
       {},
       read_peers,
       is_between_hosts},
      {"op", "Reduction operator", names_in(kOperators),
       [](Request& request, Item item) {
         request.operators.push_back(&find_named(kOperators, "operator", item));
       },
       has<kReduces>},
      {"root",
       "A rank (0), or rotate",
       {},
       [](Request& request, Item item) {
         if (item != "rotate" && !to_number<int>(item))
           throw UsageError("'{}' is neither a rank nor 'rotate'", item);
         request.roots.push_back(item == "rotate" ? kRotatingRoot : parse_count(item, 0, kMostRanks));
       },
       has<kRooted>},
      {"counts",
       "Block sizes of the v and w forms",
       {"even", "uneven"},
       [](Request& request, Item item) { request.uneven.push_back(item == "uneven"); },
       has<kCounted>},
      {"start",
       "Start together on synchronised clocks, or after MPI_Barrier as OMB and IMB do",
       {"clock", "barrier"},
       [](Request& request, Item item) { request.after_barrier.push_back(item == "barrier"); },
       has<kCollective>},
      {"in-place", "Pass MPI_IN_PLACE (a flag)", {}, nullptr, has<kInPlace>},
  };
}

bool lists(OwnAxes axes, const OwnAxis* axis) { return std::ranges::contains(axes, axis); }

Axis as_option(const OwnAxis* own) {
  Axis axis{std::string(own->name), std::string(own->help)};
  if (own->read == nullptr) {
    for (const std::string_view value : split(own->values, ',')) axis.values.emplace_back(value);
  }
  axis.read = [own](Request& request, Item item) {
    request.own[std::string(own->name)].push_back(own->read != nullptr ? own->read(item) : item);
  };
  std::ranges::copy_if(all_layers(), std::back_inserter(axis.layers),
                       [&](const Layer* layer) { return lists(layer->axes, own); });
  if (axis.layers.empty())
    axis.applies_to = [own](const Benchmark& benchmark) { return lists(benchmark.axes, own); };
  return axis;
}

void check_layer_applies(const Axis& axis, const Request& request) {
  const std::vector<const Layer*> layers = or_default(request.layers, &kMpiLayer);
  if (axis.layers.empty() || std::ranges::find_first_of(layers, axis.layers) != layers.end()) return;
  std::vector<std::string_view> takers;
  takers.reserve(axis.layers.size());
  for (const Layer* layer : axis.layers) takers.push_back(layer->name);
  throw UsageError("--{} is for --layer {}", axis.name, fmt::join(takers, ","));
}

}  // namespace

const std::vector<Axis>& all_axes() {
  static const std::vector<Axis> axes = [] {
    std::vector<Axis> all = shared_axes();
    const auto add = [&](OwnAxes more) {
      for (const OwnAxis* own : more) {
        if (!std::ranges::contains(all, own->name, &Axis::name)) all.push_back(as_option(own));
      }
    };
    for (const Layer* layer : all_layers()) add(layer->axes);
    for (const Benchmark* benchmark : all_benchmarks()) add(benchmark->axes);
    return all;
  }();
  return axes;
}

void read_axis(const Axis& axis, const std::string& item, Request& request) {
  if (!axis.values.empty() && !std::ranges::contains(axis.values, item))
    reject_name("value", item, axis.values);
  if (axis.read != nullptr)
    axis.read(request, item);
  else
    request.in_place = true;
}

void add_axes(Options& options, Request& request, std::vector<const Axis*>& given) {
  for (const Axis& axis : all_axes()) {
    if (axis.read == nullptr) {
      options.flag("--" + axis.name, axis.help, [&] {
        read_axis(axis, "", request);
        given.push_back(&axis);
      });
      continue;
    }
    const std::string values = axis.values.empty() ? "" : fmt::format(": {}", fmt::join(axis.values, ", "));
    options.list("--" + axis.name, "LIST", axis.help + values, [&](Item item) {
      read_axis(axis, item, request);
      given.push_back(&axis);
    });
  }
}

void check_axes_apply(const std::vector<const Axis*>& given, const Request& request) {
  const auto has_managed = [](Sides sides) { return sides.any(is_managed); };
  if (!request.resides_on_host.empty() && std::ranges::none_of(request.memories, has_managed)) {
    throw UsageError("--residency is for --memory managed");
  }
  for (const Axis* axis : given) {
    check_layer_applies(*axis, request);
    const auto applies = [&](const Benchmark* one) {
      if (axis->applies_to != nullptr) return axis->applies_to(*one);
      return !is_between_hosts(*one) || axis->name == "sizes";
    };
    if (std::ranges::any_of(request.benchmarks, applies)) continue;
    std::vector<std::string_view> takers;
    for (const Benchmark* benchmark : all_benchmarks()) {
      if (applies(benchmark)) takers.push_back(benchmark->name);
    }
    throw UsageError("--{} changes none of these benchmarks; it is for {}", axis->name,
                     fmt::join(takers, ", "));
  }
}

}  // namespace fabmark
