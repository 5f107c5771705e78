#pragma once

#include <optional>

#include "measure/plan.hpp"

namespace fabmark {

using Buffers = ByMemory<std::unique_ptr<Buffer>>;

// The memory that this rank needs for `one`.
ByMemory<std::uint64_t> memory_needs(const Case& one);

// The most operations that one pair of clock reads can span.
int longest_batch(const Case& one, bool uses_distinct_buffers = false);

// The buffers of one case during one visit: writes inputs and poison, runs the operations, checks the
// outputs.
class Workspace {
 public:
  // `apart` gives each message its own place where there is room, so that all are checked. `shift` is any
  // number; it picks the pages that the visit uses.
  Workspace(const Case& one, Operation& operation, const Buffers& buffers, bool apart, std::uint64_t shift,
            std::uint64_t first_number);

  void time(Gate& gate, int batch, std::span<Timed> out);
  // Has the next operation find its buffers written again.
  void expire() { prepared_until_ = next_number_; }
  // Checks what has not been checked yet, and returns the first wrong byte of the visit.
  std::optional<Mismatch> finish();
  // The messages or collectives whose output has been validated.
  std::uint64_t get_validated_count() const { return validated_count_; }
  // Whether this rank's buffers hold input for the next operation.
  bool has_input() { return !flow_of(next_number_).inputs.empty(); }

 private:
  void prepare(std::uint64_t operations);
  void write(const Flow& flow, std::uint64_t slot);
  void check();
  Buffer& buffer_of(const Region& region) const {
    return region.side == Side::send ? send_buffer_ : receive_buffer_;
  }
  const Flow& flow_of(std::uint64_t number);
  std::uint64_t offset_of(const Region& region, std::uint64_t slot) const;

  const Case& case_;
  Operation& operation_;
  Buffer& send_buffer_;
  Buffer& receive_buffer_;
  bool apart_;
  std::uint64_t capacity_;  // operations between two preparations
  std::uint64_t send_start_ = 0;
  std::uint64_t receive_start_ = 0;
  Slots slots_{};
  std::array<std::optional<Flow>, 2> flows_;  // as another rank, and as root
  std::uint64_t next_number_;
  std::uint64_t first_unchecked_;
  std::uint64_t prepared_until_;
  std::uint64_t validated_count_ = 0;
  std::optional<Mismatch> mismatch_;
};

}  // namespace fabmark
