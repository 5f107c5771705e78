#include "cli/run/requirements.hpp"

#include <algorithm>

namespace fabmark {

GpuChoice choose_gpu(const Request& request, const Launch& launch) {
  const bool wanted = request.has_gpu_memory() || std::ranges::any_of(request.benchmarks, [](auto* one) {
                        return one->copies.has_value();
                      });
  if (!wanted) return {};
  if (std::string reason = gpu::why_unavailable(); !reason.empty()) return {.failure = reason};
  try {
    return {gpu::select(launch.local_rank)};
  } catch (const std::runtime_error& error) {
    return {.failure = error.what()};
  }
}

std::map<std::string, std::string> check_requirements(const RunOptions& options, const Plan& plan,
                                                      const GpuChoice& choice, const World& world,
                                                      std::string_view host) {
  const auto own_case = [&](auto test) {
    return std::any_of(plan.cases.begin(), plan.cases.end(),
                       [&](const Case& one) { return one.flow && test(one); });
  };
  std::map<std::string, std::string> versions;
  world.agree([&] {
    if (!choice.identity && own_case([](const Case& one) { return one.memory != Sides{}; })) {
      throw UsageError("rank {} on {} cannot use GPU memory: {}", world.rank(), host, choice.failure);
    }
    for (const Layer* layer : all_layers()) {
      if (!own_case([&](const Case& one) { return one.point.series.layer == layer->name; })) continue;
      // A side in host memory stages nothing.
      const std::string reason = layer == &kStagedLayer ? "" : layer->why_unavailable();
      if (!reason.empty()) throw UsageError("--layer {} cannot run on {}: {}", layer->name, host, reason);
      if (layer->version != nullptr) versions.emplace(layer->name, layer->version());
      if (layer->objection_to_gpu != nullptr && own_case([&](const Case& one) {
            return one.point.series.layer == layer->name && is_on_device(one.memory.first);
          })) {
        const std::string objection = layer->objection_to_gpu(options.assume_gpu_aware);
        if (!objection.empty()) throw UsageError("{}", objection);
      }
    }
  });
  if (choice.identity) versions.emplace("cuda", choice.identity->versions);
  return versions;
}

}  // namespace fabmark
