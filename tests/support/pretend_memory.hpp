#pragma once

#include <cstddef>
#include <cstdint>

// The pretend GPU hands out addresses that fault on any access. Their bytes lie a fixed distance away.
namespace pretend {

inline constexpr std::uintptr_t kFirstAddress = std::uintptr_t{1} << 45;
inline constexpr std::uintptr_t kDistance = std::uintptr_t{1} << 36;

inline bool is_on_device(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) - kFirstAddress < kDistance;
}

inline std::byte* behind(const void* address) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(address) +
                                      (is_on_device(address) ? kDistance : 0));
}

}  // namespace pretend
