#pragma once

#include <fmt/chrono.h>

#include <ctime>

namespace fabmark {

inline std::tm local_time_now() {
  const std::time_t time = std::time(nullptr);
  return *std::localtime(&time);
}

// For the name of a new file or folder: "20270104-181046".
inline std::string time_stamp() { return fmt::format("{:%Y%m%d-%H%M%S}", local_time_now()); }

}  // namespace fabmark
