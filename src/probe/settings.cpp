#include "probe/settings.hpp"

#include <algorithm>
#include <initializer_list>

#include "model/secrets.hpp"

namespace fabmark {
namespace {

using Words = std::initializer_list<std::string_view>;

const Words kTuningPrefixes{"OMPI_MCA_", "MPIR_CVAR_", "MPICH_", "UCX_",    "UCC_",          "FI_",
                            "I_MPI_",    "MV2_",       "MVP_",   "NCCL_",   "RCCL_",         "HCOLL_",
                            "PSM2_",     "PSM3_",      "SHARP_", "MALLOC_", "GLIBC_TUNABLES"};

// Set by launchers and module files; they differ between launches, and name addresses and folders.
const Words kBookkeeping{"OMPI_MCA_orte_",
                         "OMPI_MCA_ess",
                         "OMPI_MCA_PREFIXES",
                         "OMPI_MCA_pmix",
                         "OMPI_MCA_initial_wdir",
                         "OMPI_MCA_plm",
                         "OMPI_MCA_shmem_RUNTIME",
                         "OMPI_MCA_mpi_oversubscribe",
                         "OMPI_MCA_num_procs",
                         "OMPI_MCA_cpu_type",
                         "OMPI_MCA_cpu_model",
                         "I_MPI_INFO_",
                         "I_MPI_HYDRA_",
                         "I_MPI_PIN_INFO",
                         "I_MPI_PIN_MAPPING",
                         "I_MPI_ROOT",
                         "I_MPI_MPIRUN",
                         "I_MPI_RANK_CMD",
                         "MV2_COMM_WORLD_",
                         "MV2_NODE_ID",
                         "MVP_COMM_WORLD_",
                         "NCCL_COMM_ID",
                         "NCCL_HOSTID",
                         "MPICH_DIR"};

bool starts_with_any(std::string_view name, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

}  // namespace

std::map<std::string, std::string> tuning_variables(const char* const* environment) {
  std::map<std::string, std::string> settings;
  for (; *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    const std::string_view name = entry.substr(0, entry.find('='));
    const std::string_view value = entry.substr(std::min(entry.size(), name.size() + 1));
    const bool tunes = starts_with_any(name, kTuningPrefixes) && !starts_with_any(name, kBookkeeping);
    if (tunes && !is_secret_name(name)) settings.emplace(name, redact_value(name, value));
  }
  return settings;
}

}  // namespace fabmark
