#include "measure/visit.hpp"

#include <fmt/format.h>

namespace fabmark {

std::string describe(const WrongData& wrong, std::string_view where) {
  return fmt::format(
      "wrong data in {}: rank {} has 0x{:02x} at offset {} of its receive buffer, expected 0x{:02x}", where,
      wrong.rank, std::to_integer<int>(wrong.mismatch.actual), wrong.mismatch.offset,
      std::to_integer<int>(wrong.mismatch.expected));
}

}  // namespace fabmark
