#include "fabmark/detail/bounce_buffers.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdint>
#include <string>

#include "fabmark/mpi.hpp"

namespace fabmark::coro::detail {
namespace {

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
// The PMLs are built into the library, and only the selected one keeps its control variables.
bool is_pml_present(const std::string& name) {
  int thread_level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&thread_level);
  if (MPI_T_init_thread(thread_level, &thread_level) != MPI_SUCCESS) return false;
  int index = 0;
  const bool is_present =
      MPI_T_cvar_get_index(("pml_" + name + "_major_version").c_str(), &index) == MPI_SUCCESS;
  MPI_T_finalize();
  return is_present;
}
#else
// Only the selected PML's plugin stays loaded.
bool is_pml_present(const std::string& name) {
  std::string suffix = "/mca_pml_" + name + ".so";
  const auto matches = [](dl_phdr_info* object, std::size_t /*size*/, void* expected_suffix) {
    return std::string_view(object->dlpi_name).ends_with(*static_cast<std::string*>(expected_suffix)) ? 1 : 0;
  };
  return dl_iterate_phdr(matches, &suffix) != 0;
}
#endif

// A PML that cannot be identified is assumed to overrun.
bool can_overrun_receive_buffers() {
  static const bool can_overrun =
      kIsOpenMpi && (is_pml_present("ob1") || !(is_pml_present("ucx") || is_pml_present("cm")));
  return can_overrun;
}

bool query_gpu_support(const char* function_name, bool default_result) {
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, function_name));
  return query != nullptr ? query() != 0 : default_result;
}

// The CUDA driver's cuPointerGetAttributes, or null if the process has not loaded the driver.
auto find_cuda_pointer_query() {
  using Query = int (*)(unsigned count, const int* attributes, void** values, std::uint64_t address);
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return reinterpret_cast<Query>(driver != nullptr ? dlsym(driver, "cuPointerGetAttributes") : nullptr);
}

bool is_host_memory_for_cuda(const void* address) {
  constexpr int kMemoryTypeAttribute = 2;  // CU_POINTER_ATTRIBUTE_MEMORY_TYPE
  constexpr unsigned kHostMemoryType = 1;  // CU_MEMORYTYPE_HOST; 0 is memory that CUDA does not know
  constexpr int kNotInitialized = 3;       // CUDA_ERROR_NOT_INITIALIZED, so no device memory exists
  static const auto query = find_cuda_pointer_query();
  if (query == nullptr) return false;
  unsigned memory_type = 0;
  void* value = &memory_type;
  const int code = query(1, &kMemoryTypeAttribute, &value, reinterpret_cast<std::uintptr_t>(address));
  return code == kNotInitialized || (code == 0 && memory_type <= kHostMemoryType);
}

}  // namespace

BounceBuffers::BounceBuffers() {
  if (!can_overrun_receive_buffers()) return;
  MPI_Datatype block = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(kCapacity, MPI_BYTE, &block);
  MPI_Type_create_resized(block, 0, kCapacity + kGapBytes, &datatype_);
  MPI_Type_commit(&datatype_);
  MPI_Type_free(&block);
  if (query_gpu_support("MPIX_Query_rocm_support", false) ||
      query_gpu_support("MPIX_Query_ze_support", false))
    is_host_memory_ = [](const void* /*address*/) { return false; };
  else if (query_gpu_support("MPIX_Query_cuda_support", true))
    is_host_memory_ = is_host_memory_for_cuda;
  grow();
}

void BounceBuffers::close() {
  if (is_needed()) MPI_Type_free(&datatype_);
}

void BounceBuffers::grow() {
  constexpr std::size_t kInitialBufferCount = 16;
  const std::size_t buffer_count = std::max(kInitialBufferCount, 2 * buffers_.size());
  free_buffers_.reserve(buffer_count);
  while (buffers_.size() < buffer_count)
    free_buffers_.push_back(buffers_.emplace_back(std::make_unique_for_overwrite<Buffer>()).get());
}

}  // namespace fabmark::coro::detail
