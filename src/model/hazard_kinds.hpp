#pragma once

#include <string_view>

// The values of Hazard::kind.
namespace fabmark::hazard {

inline constexpr std::string_view kSingleCopyRefused = "single-copy-refused";
inline constexpr std::string_view kSmallSharedMemory = "small-dev-shm";
inline constexpr std::string_view kCpuQuota = "cpu-quota";
inline constexpr std::string_view kSmtSiblings = "smt-siblings";
inline constexpr std::string_view kUnknownTopology = "unknown-topology";
inline constexpr std::string_view kFarGpu = "far-gpu";
inline constexpr std::string_view kFarAdapter = "far-adapter";
inline constexpr std::string_view kHostsShareMemory = "hosts-share-memory";
inline constexpr std::string_view kHostIsSplit = "host-is-split";
inline constexpr std::string_view kNoDynamicRules = "no-dynamic-rules";
inline constexpr std::string_view kNoHanFileRules = "no-han-file-rules";
inline constexpr std::string_view kUnreadableRulesFile = "unreadable-rules-file";
inline constexpr std::string_view kInvalidRulesFile = "invalid-rules-file";
inline constexpr std::string_view kOverriddenSetting = "overridden-setting";
inline constexpr std::string_view kUnknownSetting = "unknown-setting";
inline constexpr std::string_view kBtlUnderUcx = "btl-under-ucx";

}  // namespace fabmark::hazard
