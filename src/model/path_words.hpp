#pragma once

// The words that the probes put into a Path and the findings read. docs/result-format.md defines them.
namespace fabmark {

namespace transport {

inline constexpr const char* kSharedMemory = "shared-memory";
inline constexpr const char* kTcp = "tcp";
inline constexpr const char* kRdma = "rdma";
inline constexpr const char* kUnknown = "unknown";

}  // namespace transport

namespace evidence {

inline constexpr const char* kPayloadBytes = "payload_bytes";
inline constexpr const char* kTcpBytes = "tcp_bytes";
inline constexpr const char* kInterfaceBytes = "interface_bytes";
inline constexpr const char* kRdmaBytes = "rdma_bytes";
inline constexpr const char* kActiveRdmaPorts = "active_rdma_ports";
inline constexpr const char* kLinkLayer = "link_layer";
inline constexpr const char* kDoubt = "doubt";
inline constexpr const char* kEagerSetting = "eager_setting";
inline constexpr const char* kEagerDoubt = "eager_doubt";

}  // namespace evidence

}  // namespace fabmark
