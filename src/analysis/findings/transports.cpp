#include <fmt/format.h>

#include <array>

#include "analysis/findings.hpp"
#include "analysis/findings/path_text.hpp"
#include "model/library.hpp"
#include "model/path_words.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

// What to set, for each wrong transport.
struct Remedies {
  std::string_view for_shared_memory;
  std::string_view for_rdma;
  std::string_view for_network;
};

Remedies remedies_in(const Circumstances& run) {
  constexpr std::string_view kUcxNetwork = "set UCX_TLS=^sm";
  const Library library = Library::named(run.library);
  switch (library.family) {
    case Family::open_mpi:
      return {library.major >= 5 ? "put sm in OMPI_MCA_btl (or, over UCX, in UCX_TLS)"
                                 : "put vader in OMPI_MCA_btl (or, over UCX, sm in UCX_TLS)",
              "set OMPI_MCA_pml=ucx and name the port in UCX_NET_DEVICES", kUcxNetwork};
    case Family::intel_mpi:
      return {"set I_MPI_FABRICS=shm:ofi", "set FI_PROVIDER to mlx, verbs or psm3",
              "set FI_PROVIDER to a network's provider"};
    case Family::mpich:
    case Family::mvapich:
      if (run.library.contains("ucx")) {
        return {"leave MPIR_CVAR_NOLOCAL unset and sm in UCX_TLS",
                "put ib in UCX_TLS and name the port in UCX_NET_DEVICES", kUcxNetwork};
      }
      return {"leave MPIR_CVAR_NOLOCAL unset", "choose the adapter's provider with FI_PROVIDER",
              "set FI_PROVIDER to a network's provider"};
    case Family::unknown:
      break;
  }
  return {"check the library's choice of transports", "check the library's choice of transports",
          "check the library's choice of transports"};
}

// "; this run has UCX_TLS=tcp,self"
std::string transport_settings(const Circumstances& run) {
  const bool open_mpi = Library::named(run.library).family == Family::open_mpi;
  constexpr std::array kNames{"OMPI_MCA_pml", "OMPI_MCA_btl",    "MPIR_CVAR_NOLOCAL", "I_MPI_FABRICS",
                              "UCX_TLS",      "UCX_NET_DEVICES", "FI_PROVIDER"};
  std::vector<std::string> set;
  for (const std::string_view name : kNames) {
    const auto setting = run.settings.find(std::string(name));
    const bool foreign =
        open_mpi ? name.contains("MPI") && !name.starts_with("OMPI") : name.starts_with("OMPI");
    if (setting != run.settings.end() && !foreign) set.push_back(fmt::format("{}={}", name, setting->second));
  }
  return set.empty() ? "" : "; this run has " + first_few(set, " ");
}

// " on ib0 (IP over InfiniBand, rated 12.5 GB/s)"
std::string describe_interface(const Path& path) {
  std::vector<std::string> facts;
  if (const std::string layer = evidence_of(path, evidence::kLinkLayer); !layer.empty())
    facts.push_back(path.transport == transport::kTcp ? "IP over " + layer : layer);
  if (path.rated_mb_s) facts.push_back("rated " + format_bandwidth(*path.rated_mb_s));
  return (path.interface.empty() ? "" : " on " + path.interface) +
         (facts.empty() ? "" : " (" + first_few(facts, ", ") + ")");
}

Finding judge_transport(const Circumstances& run, const Path& path) {
  const std::string messages = "Messages " + describe_ends(run, path);
  const auto info = [](std::string message) {
    return Finding{"transport", Severity::info, std::move(message)};
  };
  const auto warning = [&](const std::string& seen, std::string_view aim, std::string_view remedy) {
    return Finding{"transport", Severity::warning,
                   fmt::format("{}. {}, {}{}.", seen, aim, remedy, transport_settings(run))};
  };
  const Remedies remedies = remedies_in(run);

  if (path.transport == transport::kTcp) {
    const std::string seen =
        fmt::format("{} go over TCP{}, as counted on rank 0's sockets", messages, describe_interface(path));
    if (!path.across_hosts)
      return warning(seen, "For shared memory, which is far faster", remedies.for_shared_memory);
    const std::string ports = evidence_of(path, evidence::kActiveRdmaPorts);
    if (ports.empty()) return info(seen + ".");
    return warning(fmt::format("{}, though RDMA is active on {}", seen, ports), "To use RDMA",
                   remedies.for_rdma);
  }
  if (path.transport == transport::kRdma)
    return info(
        fmt::format("{} go over RDMA{}, as counted on the port.", messages, describe_interface(path)));
  if (path.transport == transport::kSharedMemory) {
    const std::string seen =
        messages +
        " go through shared memory (the ranks map one segment, and no network counter saw the bytes)";
    if (!path.across_hosts) return info(seen + ".");
    return warning(seen + ", so these hosts are one machine and the figures are not its network's",
                   "To measure the network", remedies.for_network);
  }
  const std::string doubt = evidence_of(path, evidence::kDoubt);
  return info(fmt::format("What carries the bytes {} is unknown{}{}.", describe_ends(run, path),
                          doubt.empty() ? "" : ": rank 0's sockets did not count them all, and ", doubt));
}

}  // namespace

void find_transports(const Result& result, Findings& findings) {
  for (const Path& path : result.circumstances.paths) {
    Finding& finding = findings.emplace_back(judge_transport(result.circumstances, path));
    finding.details["transport"] = path.transport;
    finding.details["scope"] = scope_of(path);
    if (!path.interface.empty()) finding.details["interface"] = path.interface;
  }
}

}  // namespace fabmark
