// Prints "BENCHMARK BYTES MICROSECONDS" for a bare loop of cudaMemcpyAsync and cudaStreamSynchronize.
// usage: bare_copy_loop BYTES...
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

void check_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  std::exit(2);
}

void print_median_time(const char* name, void* target, const void* source, std::size_t bytes,
                       cudaStream_t stream) {
  const int copy_count = bytes > (1 << 20) ? 3 : 30;
  std::vector<double> times_us(41);
  for (double& time_us : times_us) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < copy_count; ++i) {
      check_cuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream));
      check_cuda(cudaStreamSynchronize(stream));
    }
    time_us = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
              copy_count;
  }
  std::sort(times_us.begin(), times_us.end());
  std::printf("%s %zu %g\n", name, bytes, times_us[times_us.size() / 2]);
}

}  // namespace

int main(int argc, char** argv) {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (int i = 1; i < argc; ++i) {
    const std::size_t bytes = std::strtoull(argv[i], nullptr, 10);
    void* pinned = nullptr;
    void* first = nullptr;
    void* second = nullptr;
    check_cuda(cudaMallocHost(&pinned, bytes));
    check_cuda(cudaMalloc(&first, bytes));
    check_cuda(cudaMalloc(&second, bytes));
    print_median_time("copy-to-device", first, pinned, bytes, stream);
    print_median_time("copy-to-host", pinned, first, bytes, stream);
    print_median_time("copy-on-device", second, first, bytes, stream);
  }
}
