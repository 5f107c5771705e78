#pragma once

#include <string>
#include <vector>

// IMB's benchmarks, and what measures each.
namespace fabmark {

// The columns after #bytes and #repetitions.
enum class ImbLayout {
  pair,        // t, Mbytes/sec
  ring,        // t_min, t_max, t_avg, Mbytes/sec
  collective,  // t_min, t_max, t_avg
  stream,      // Mbytes/sec, Msg/sec
  overlap,     // t_ovrl, t_pure, t_CPU, overlap
  passive,     // t_pure, t_ovrl
  p2p,         // t, Mbytes/sec, Msg/sec
};

struct ImbTest {
  std::string name;
  std::string benchmark;  // one that ends in a dash has a table for latency and one for bandwidth
  ImbLayout layout;
  bool is_usual = true;
  std::vector<std::pair<std::string, std::string>> axes;
};

// Of IMB-MPI1, IMB-NBC, IMB-RMA or IMB-P2P, in its order. Throws UsageError for another.
std::vector<ImbTest> imb_tests_of(std::string_view program);

}  // namespace fabmark
