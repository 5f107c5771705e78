#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "measure/gate.hpp"
#include "memory/buffer.hpp"

namespace fabmark {

enum class Side { send, receive };

struct Region {
  Side side;
  std::uint64_t offset;
  std::uint64_t bytes;
  Tile content;
};

// What one rank's buffers hold before and after one message or collective.
struct Flow {
  std::vector<Region> inputs;
  std::vector<Region> outputs;
  std::uint64_t spare_receive_bytes = 0;  // where the library may write what it likes

  std::uint64_t extent(Side side) const {
    std::uint64_t end = side == Side::receive ? spare_receive_bytes : 0;
    for (const auto* regions : {&inputs, &outputs}) {
      for (const Region& region : *regions)
        end = std::max(end, region.side == side ? region.offset + region.bytes : 0);
    }
    return end;
  }
};

// Where the next message's buffers are. With hot buffers the strides are zero.
struct Slots {
  std::byte* send;
  std::byte* receive;
  std::uint64_t send_stride;
  std::uint64_t receive_stride;

  std::byte* on(Side side) const { return side == Side::send ? send : receive; }

  void advance() {
    send += send_stride;
    receive += receive_stride;
  }
};

struct Timed {
  Nanoseconds begin;
  Nanoseconds end;
};

// What an operation counted during one visit, warm-up included. The ranks' counters are added up.
using Counters = std::array<double, 6>;

// One rank's part in a benchmark. Operations are numbered from zero; the number decides who is root.
class Operation {
 public:
  Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  virtual bool is_root(std::uint64_t /*number*/) const { return false; }
  virtual Counters counters() const { return {}; }
  // Times `batch` operations into each element of `out`.
  virtual void time(Gate& gate, Slots& slots, std::uint64_t first_number, int batch,
                    std::span<Timed> out) = 0;
};

// The timing loop. `Step` is a concrete type, so nothing but its `run` stands between the two clock reads. It
// may also have `aim`, which is called before the clock starts, `is_root` and `counters`. `bind` is an
// `aim` that may talk to other ranks, so it waits until they have stopped their clocks.
template <class Step>
class TimedStep final : public Operation {
 public:
  template <class... Arguments>
  explicit TimedStep(Arguments&... arguments) : step_(arguments...) {}

  bool is_root(std::uint64_t number) const override {
    if constexpr (requires { step_.is_root(number); }) return step_.is_root(number);
    return false;
  }

  Counters counters() const override {
    if constexpr (requires { step_.counters(); }) return step_.counters();
    return {};
  }

  void time(Gate& gate, Slots& slots, std::uint64_t number, int batch, std::span<Timed> out) override {
    Slots at = slots;
    for (Timed& timed : out) {
      if constexpr (requires { step_.aim(at, number); }) step_.aim(at, number);
      if constexpr (requires { step_.bind(at, number, batch); }) {
        gate.keep_quiet();
        step_.bind(at, number, batch);
      }
      const Nanoseconds begin = gate.open();
      for (int i = 0; i < batch; ++i) step_.run(at);
      timed = {begin, now()};
      if constexpr (requires { step_.rest(); }) step_.rest();
      number += batch;
    }
    slots = at;
  }

 private:
  Step step_;
};

}  // namespace fabmark
