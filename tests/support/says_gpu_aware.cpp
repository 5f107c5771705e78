// Makes the MPI say that it takes GPU memory, for tests that pass host memory off as such.
extern "C" int MPIX_Query_cuda_support() { return 1; }

extern "C" int MPIX_GPU_query_support(int /*gpu_type*/, int* is_supported) {
  *is_supported = 1;
  return 0;
}
