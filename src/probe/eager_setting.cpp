#include "probe/eager_setting.hpp"

#include <algorithm>

#include "comm/control_variables.hpp"
#include "comm/handles.hpp"
#include "model/path_words.hpp"
#include "probe/mappings.hpp"
#include "probe/open_mpi_layer.hpp"

namespace fabmark {
namespace {

constexpr const char* kUcxThreshold = "UCX_RNDV_THRESH";

std::string open_mpi_setting(const Path& path, const Library& library) {
  if (uses_pml("ucx")) return kUcxThreshold;
  if (!uses_pml("ob1")) return "";
  if (path.transport == transport::kTcp) return "OMPI_MCA_btl_tcp_eager_limit";
  // The layer for CUDA has a limit of its own, and nothing says which of the two carries host memory.
  if (path.transport != transport::kSharedMemory || has_loaded("/mca_btl_smcuda.so")) return "";
  return library.major >= 5 ? "OMPI_MCA_btl_sm_eager_limit" : "OMPI_MCA_btl_vader_eager_limit";
}

// The family lists the variables of every layer, used or not, so one counts only if its value fits.
std::string mpich_setting(const Path& path) {
  struct Candidate {
    const char* name;
    long long least_header;
    long long most_header;
  };
  const auto own_layer = path.transport == transport::kSharedMemory
                             ? std::vector<Candidate>{{"MPIR_CVAR_CH4_IPC_CMA_P2P_THRESHOLD", 1, 1},
                                                      {"MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_CELL_SIZE", 16, 128}}
                             : std::vector<Candidate>{{"MPIR_CVAR_CH4_OFI_EAGER_THRESHOLD", 0, 0}};
  const ControlVariables variables;
  for (const auto& [name, least_header, most_header] : own_layer) {
    const long long value = variables.number(name).value_or(-1);
    for (const EagerLimit& limit : path.eager_limits) {
      const long long header = limit.bytes ? value - static_cast<long long>(*limit.bytes) : -1;
      if (header >= least_header && header <= most_header) return name;
    }
  }
  // UCX loads its modules only when it is started.
  return library_name().contains("ucx") && has_loaded("/ucx/libuct_") ? kUcxThreshold : "";
}

}  // namespace

std::string eager_setting(const Path& path) {
  if (std::ranges::none_of(path.eager_limits, [](auto& limit) { return limit.bytes.has_value(); })) return "";
  const Library& library = running_library();
  if (library.family == Family::open_mpi) return open_mpi_setting(path, library);
  return library.family == Family::mpich || library.family == Family::mvapich ? mpich_setting(path) : "";
}

}  // namespace fabmark
