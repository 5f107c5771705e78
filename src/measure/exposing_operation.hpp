#pragma once

#include "measure/operation.hpp"

namespace fabmark {

// An operation in which other ranks read and change this rank's memory.
class ExposingOperation : public Operation {
 public:
  // The buffer to use for `side`, of at least `bytes`: the `usual` one, or memory from the library. All ranks
  // of the team call it together.
  virtual Buffer& expose(Side side, Buffer& usual, std::uint64_t bytes) = 0;
  // What `output` holds after so many operations on the same place.
  virtual Tile content_after(std::uint64_t repeats, const Region& output) const = 0;
};

}  // namespace fabmark
