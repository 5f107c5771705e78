#include "benchmarks/planning/sweeps.hpp"

#include <algorithm>

#include "benchmarks/modes.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

void vary_memory_and_layer(const Benchmark& benchmark, const Request& request, std::vector<Sweep>& sweeps) {
  std::vector<Sides> memories;
  for (const Sides asked :
       benchmark.copies ? std::vector{*benchmark.copies} : or_default(request.memories, {})) {
    for (const bool on_host : or_default(request.resides_on_host, false)) {
      const auto placed = [&](Memory memory) {
        return is_managed(memory) && on_host ? Memory::managed_on_host : memory;
      };
      memories.push_back({placed(asked.first), placed(asked.second)});
    }
  }
  multiply(sweeps, memories, [](Sweep& sweep, Sides sides) {
    sweep.spec.sides = sides;
    sweep.series.memory = name_of(sides);
    const bool on_host = sides.any([](Memory memory) { return memory == Memory::managed_on_host; });
    if (sides.any(is_managed)) sweep.series.variant["residency"] = on_host ? "host" : "device";
  });
  if (benchmark.copies) {
    for (Sweep& sweep : sweeps) sweep.series.layer = "cuda";
    return;
  }
  multiply(sweeps, or_default(request.layers, &kMpiLayer), [](Sweep& sweep, const Layer* layer) {
    sweep.layer = layer;
    sweep.series.layer = layer->name;
    sweep.spec.staged = layer == &kStagedLayer;
  });
}

void vary_shared_axes(const Benchmark& benchmark, const Request& request, std::vector<Sweep>& sweeps) {
  const auto* const usual_type = &find_named(kElementTypes, "datatype",
                                             benchmark.has(kOneElement) ? "int32"
                                             : benchmark.has(kReduces)  ? "float"
                                                                        : "byte");
  multiply(sweeps, or_default(request.modes, Mode::blocking), [](Sweep& sweep, Mode mode) {
    sweep.spec.mode = mode;
    sweep.series.mode = name_of(mode);
  });
  if (benchmark.has(kCollective)) {
    multiply(sweeps, or_default(request.after_barrier, false), [](Sweep& sweep, bool after_barrier) {
      sweep.spec.after_barrier = after_barrier;
      if (after_barrier) sweep.series.variant["start"] = "barrier";
    });
  }
  if (benchmark.has(kSizeless)) {
    for (Sweep& sweep : sweeps) sweep.spec.type = usual_type;
    return;
  }

  vary_memory_and_layer(benchmark, request, sweeps);
  multiply(sweeps, or_default(request.buffers, "hot"),
           [](Sweep& sweep, const std::string& buffers) { sweep.series.buffers = buffers; });
  multiply(sweeps, or_default(request.validates_all, false), [](Sweep& sweep, bool validates_all) {
    sweep.spec.validates_all = validates_all;
    if (validates_all) sweep.series.variant["validate"] = "all";
  });
  if (benchmark.has(kReduces)) {
    multiply(sweeps, or_default(request.operators, kOperators.data()), [](Sweep& sweep, const Operator* op) {
      sweep.spec.op = op;
      sweep.series.variant["op"] = op->name;
    });
  }
  multiply(sweeps, or_default(request.datatypes, nullptr), [&](Sweep& sweep, const ElementType* asked) {
    const bool needs_integers = sweep.spec.op != nullptr && sweep.spec.op->is_bitwise;
    const auto* const usual = needs_integers ? &find_named(kElementTypes, "datatype", "int32") : usual_type;
    sweep.spec.type = asked != nullptr ? asked : usual;
    if (benchmark.has(kReduces) || benchmark.has(kOneElement) || sweep.spec.type != usual)
      sweep.series.variant["datatype"] = sweep.spec.type->name;
  });
  if (benchmark.has(kWindowed) && !request.windows.empty()) {
    multiply(sweeps, request.windows, [](Sweep& sweep, int window) {
      sweep.spec.window = window;
      sweep.series.variant["window"] = fmt::to_string(window);
    });
  }
  if (benchmark.has(kRooted)) {
    multiply(sweeps, or_default(request.roots, 0), [](Sweep& sweep, int root) {
      sweep.spec.root = root;
      if (root != 0) sweep.series.variant["root"] = root == kRotatingRoot ? "rotate" : fmt::to_string(root);
    });
  }
  if (benchmark.has(kCounted)) {
    multiply(sweeps, or_default(request.uneven, false), [](Sweep& sweep, bool uneven) {
      sweep.spec.uneven = uneven;
      if (uneven) sweep.series.variant["counts"] = "uneven";
    });
  }
  if (benchmark.has(kInPlace) && request.in_place) {
    for (Sweep& sweep : sweeps) {
      sweep.spec.in_place = true;
      sweep.series.variant["in-place"] = "yes";
    }
  }
}

void vary_own_axes(OwnAxes axes, const Request& request, std::vector<Sweep>& sweeps) {
  for (const OwnAxis* axis : axes) {
    const auto asked = request.own.find(std::string(axis->name));
    // For the whole run, so that its kinds of memory can be compared.
    const std::string_view usual =
        request.has_gpu_memory() && !axis->default_for_gpu.empty() ? axis->default_for_gpu : axis->usual();
    multiply(sweeps, asked != request.own.end() ? asked->second : std::vector{std::string(usual)},
             [&](Sweep& sweep, const std::string& value) {
               OwnValues values = sweep.spec.own ? *sweep.spec.own : OwnValues();
               values[axis] = value;
               sweep.spec.own = std::make_shared<const OwnValues>(std::move(values));
               if (axis->stores_default || value != axis->usual())
                 sweep.series.variant[std::string(axis->name)] = value;
             });
  }
}

}  // namespace

void vary_axes(const Benchmark& benchmark, const Request& request, std::vector<Sweep>& sweeps) {
  vary_shared_axes(benchmark, request, sweeps);
  vary_own_axes(benchmark.axes, request, sweeps);
  std::vector<Sweep> all;
  for (const Sweep& sweep : sweeps) {
    std::vector<Sweep> of_layer{sweep};
    vary_own_axes(sweep.layer->axes, request, of_layer);
    std::ranges::move(of_layer, std::back_inserter(all));
  }
  sweeps = std::move(all);
}

}  // namespace fabmark
