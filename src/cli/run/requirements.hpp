#pragma once

#include "cli/run/run_options.hpp"
#include "comm/world.hpp"
#include "system/launcher.hpp"

// What a request needs of the build, the machine and the MPI library.
namespace fabmark {

struct GpuChoice {
  std::optional<gpu::Identity> identity;
  std::string failure;  // why the request wanted a GPU and this rank has none
};

// Before MPI_Init, where some libraries bind to the current device.
GpuChoice choose_gpu(const Request& request, const Launch& launch);

// Throws UsageError on every rank if any lacks something. Returns the versions of the layers in use.
std::map<std::string, std::string> check_requirements(const RunOptions& options, const Plan& plan,
                                                      const GpuChoice& choice, const World& world,
                                                      std::string_view host);

}  // namespace fabmark
