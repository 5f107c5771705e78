#include "cli/stand_in/imb_tests.hpp"

#include "formats/logs/names.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

using enum ImbLayout;

std::string benchmark_for(std::string_view imb_name) {
  return std::string(find_peer(&PeerNames::imb, imb_name)->benchmark);
}

std::vector<ImbTest> mpi1_tests() {
  std::vector<ImbTest> tests;
  for (const std::string name : {"PingPong", "PingPing"}) {
    tests.push_back({name, benchmark_for(name), pair});
    tests.push_back({name + "SpecificSource", benchmark_for(name), pair, false});
    tests.push_back({name + "AnySource", benchmark_for(name), pair, false, {{"source", "any"}}});
  }
  for (const char* name : {"Sendrecv", "Exchange"}) tests.push_back({name, benchmark_for(name), ring});
  tests.push_back({"Uniband", "multi-bandwidth", stream, false});
  tests.push_back({"Biband", "bi-bandwidth", stream, false});
  for (const char* name : {"Allreduce", "Reduce", "Reduce_local", "Reduce_scatter", "Reduce_scatter_block",
                           "Allgather", "Allgatherv", "Gather", "Gatherv", "Scatter", "Scatterv", "Alltoall",
                           "Alltoallv", "Bcast", "Barrier"})
    tests.push_back({name, benchmark_for(name), collective});
  return tests;
}

std::vector<ImbTest> nbc_tests() {
  std::vector<ImbTest> tests;
  for (const std::string name :
       {"bcast", "allgather", "allgatherv", "gather", "gatherv", "scatter", "scatterv", "alltoall",
        "alltoallv", "reduce", "reduce_scatter", "allreduce", "barrier"}) {
    tests.push_back(
        {"I" + name, benchmark_for(name), overlap, true, {{"mode", "nonblocking"}, {"overlap", "yes"}}});
    tests.push_back(
        {"I" + name + "_pure", benchmark_for(name), collective, false, {{"mode", "nonblocking"}}});
  }
  return tests;
}

std::vector<ImbTest> rma_tests() {
  const std::vector<std::pair<std::string, std::string>> local{{"sync", "flush-local"}};
  std::vector<ImbTest> tests{{"Unidir_put", "put-", pair},
                             {"Unidir_get", "get-", pair},
                             {"Bidir_put", "put-bi-", pair},
                             {"Bidir_get", "get-bi-", pair},
                             {"One_put_all", "one-put-all", pair},
                             {"One_get_all", "one-get-all", pair},
                             {"All_put_all", "all-put-all", collective},
                             {"All_get_all", "all-get-all", collective},
                             {"Put_local", "put-", pair, true, local},
                             {"Get_local", "get-", pair, false, local},
                             {"Put_all_local", "one-put-all", pair, true, local},
                             {"Get_all_local", "one-get-all", pair, false, local},
                             {"Exchange_put", "exchange-put", ring},
                             {"Exchange_get", "exchange-get", ring},
                             {"Accumulate", "accumulate-", pair},
                             {"Get_accumulate", "get-accumulate-", pair},
                             {"Fetch_and_op", "fetch-and-op-", pair},
                             {"Compare_and_swap", "compare-and-swap-", pair},
                             {"Truly_passive_put", "put-latency", passive}};
  for (ImbTest& test : tests) test.axes.emplace_back("creation", "create");
  return tests;
}

}  // namespace

std::vector<ImbTest> imb_tests_of(std::string_view program) {
  if (program == "IMB-MPI1") return mpi1_tests();
  if (program == "IMB-NBC") return nbc_tests();
  if (program == "IMB-RMA") return rma_tests();
  if (program != "IMB-P2P")
    throw UsageError("fabmark stands in for IMB-MPI1, IMB-NBC, IMB-RMA and IMB-P2P, and not {}", program);
  return {{"PingPong", "multi-latency", p2p},     {"PingPing", "pingping", p2p},
          {"Unirandom", "unirandom", p2p},        {"Birandom", "birandom", p2p},
          {"Corandom", "corandom", p2p},          {"Stencil2D", "stencil2d", p2p, false},
          {"Stencil3D", "stencil3d", p2p, false}, {"SendRecv_Replace", "sendrecv-replace", p2p, false}};
}

}  // namespace fabmark
