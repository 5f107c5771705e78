#pragma once

#include <string>
#include <vector>

#include "comm/handles.hpp"
#include "memory/patterns.hpp"

namespace fabmark {

// How a message's elements lie in memory: blocks and gaps that repeat. The last block may be cut short.
class Layout {
 public:
  // "contiguous", "vector:STRIDE:BLOCK" or "indexed:BLOCK:GAP:BLOCK:GAP...". Throws UsageError.
  explicit Layout(std::string_view text);

  // The text, with its numbers in one spelling.
  const std::string& name() const { return name_; }
  // The elements in the repeats that hold `elements`, gaps included.
  std::uint64_t span(std::uint64_t elements) const;
  // All of `elements`, as one committed type.
  Datatype datatype(int elements, MPI_Datatype element) const;
  // `message` in the blocks, and in the gaps too or else poison, for the whole repeats of a buffer.
  Tile tile(Tile message, std::uint64_t element_bytes, bool fills_gaps) const;

  int elements_per_repeat() const { return elements_; }
  // Where the first `elements` of one repeat lie.
  struct Stretches {
    std::vector<int> lengths;
    std::vector<int> offsets;
  };
  Stretches first(int elements) const;

 private:
  MPI_Datatype repeats(int count, MPI_Datatype element) const;

  std::string name_;
  Stretches blocks_;
  int elements_ = 0;
  int stride_ = 0;
};

}  // namespace fabmark
