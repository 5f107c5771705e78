#include "probe/gpu_support.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "comm/handles.hpp"
#include "comm/mca_variables.hpp"
#include "model/library.hpp"
#include "model/text.hpp"
#include "probe/mappings.hpp"
#include "probe/open_mpi_layer.hpp"

#ifdef FABMARK_HAS_UCX
#include "fabmark/ucx.hpp"
#endif

namespace fabmark {
namespace {

struct GpuSwitch {
  std::string_view library;
  std::string_view device;
  const char* variable;
  bool is_off_by_default = false;  // and the library's query may report only how it was built
};

// The first entry whose `library` and `device` are both in the library's name applies.
constexpr auto kGpuSwitches = std::to_array<GpuSwitch>({{"Open MPI", "", "OMPI_MCA_opal_cuda_support"},
                                                        {"CRAY", "", "MPICH_GPU_SUPPORT_ENABLED", true},
                                                        {"MVAPICH2", "", "MV2_USE_CUDA", true},
                                                        {"MVAPICH", "mrail", "MVP_USE_CUDA", true},
                                                        {"MVAPICH", "", "MVP_ENABLE_GPU"},
                                                        {"Intel", "", "I_MPI_OFFLOAD"},
                                                        {"MPICH", "", "MPIR_CVAR_ENABLE_GPU"}});

const GpuSwitch* find_gpu_switch(const std::string& library) {
  for (const GpuSwitch& entry : kGpuSwitches) {
    if (library.contains(entry.library) && library.contains(entry.device)) return &entry;
  }
  return nullptr;
}

bool is_false_value(std::string_view value) {
  constexpr auto kFalseValues = std::to_array<std::string_view>({"0", "false", "no", "off"});
  return std::ranges::contains(kFalseValues, lower_case(value));
}

// MPIX_Query_cuda_support of MPICH 3.4 and its descendants has an inverted assertion, and aborts on success.
// Intel MPI's does not, and is the query that it documents.
std::optional<bool> query_cuda_support(Family family) {
  auto* const query_gpu = reinterpret_cast<int (*)(int, int*)>(dlsym(RTLD_DEFAULT, "MPIX_GPU_query_support"));
  auto* const query_cuda = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  if (query_gpu != nullptr && (family != Family::intel_mpi || query_cuda == nullptr)) {
    constexpr int kCudaType = 0;  // MPIX_GPU_SUPPORT_CUDA
    int is_supported = 0;
    if (query_gpu(kCudaType, &is_supported) != MPI_SUCCESS) return std::nullopt;
    return is_supported != 0;
  }
  if (query_cuda == nullptr) return std::nullopt;
  return query_cuda() != 0;
}

bool has_ucx_cuda_support() {
#ifdef FABMARK_HAS_UCX
  if (coro::UcxTransport::why_unavailable().empty()) return coro::UcxTransport::takes_cuda_memory();
#endif
  return has_loaded("/libuct_cuda.so");
}

}  // namespace

GpuSupport GpuSupport::ask() {
  const Library& library = running_library();
  GpuSupport support{.library = library_name(), .answer = query_cuda_support(library.family)};
  // Open MPI 4 answers how it was built, whatever the switch says. No version consults UCX.
  if (library.is_open_mpi()) {
    const auto enabled = read_mca_variable("opal_cuda_support");
    support.switched_off =
        is_mca_true(read_mca_variable("opal_built_with_cuda_support")) && enabled && !is_mca_true(enabled);
    support.ucx_lacks_cuda = uses_pml("ucx") && !has_ucx_cuda_support();
  }
  return support;
}

std::string GpuSupport::objection(bool user_vouches) const {
  constexpr std::string_view kOtherWay = "--layer mpi-staged measures GPU memory with any MPI";
  constexpr std::string_view kOverride =
      "add --assume-gpu-aware, or for a drop-in name or Python set FABMARK_ASSUME_GPU_AWARE=1";
  const GpuSwitch* const gpu_switch = find_gpu_switch(library);
  const char* const variable = gpu_switch != nullptr ? gpu_switch->variable : nullptr;
  const char* const value = variable != nullptr ? std::getenv(variable) : nullptr;
  if (switched_off || (value != nullptr && is_false_value(value))) {
    return fmt::format("{} has its GPU support switched off; set {}=1. {}", library, variable, kOtherWay);
  }
  if (user_vouches) return "";
  const std::string hint =
      variable != nullptr ? fmt::format(" (if it was built with CUDA, set {}=1)", variable) : "";
  if (!answer) {
    return fmt::format("{} has no way to be asked whether it is GPU-aware; if it is, {}{}. {}", library,
                       kOverride, hint, kOtherWay);
  }
  if (!*answer) {
    return fmt::format("{} says that it is not GPU-aware{}; to try anyway, {}. {}", library, hint, kOverride,
                       kOtherWay);
  }
  if (gpu_switch != nullptr && gpu_switch->is_off_by_default && value == nullptr) {
    return fmt::format("{} has its GPU support off by default; set {}=1. {}", library, variable, kOtherWay);
  }
  if (ucx_lacks_cuda) {
    return fmt::format(
        "{} uses pml ucx, and that UCX has no CUDA support here; use a UCX built with CUDA and do not "
        "exclude it in UCX_TLS, or set OMPI_MCA_pml=ob1. {}",
        library, kOtherWay);
  }
  return "";
}

}  // namespace fabmark
