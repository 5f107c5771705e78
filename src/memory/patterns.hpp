#pragma once

#include <array>
#include <cstring>
#include <string_view>

#include "memory/buffer.hpp"

// What messages hold, and what must arrive.
namespace fabmark {

struct ElementType {
  std::string_view name;
  std::uint64_t size;
  bool is_integer;
  int largest_exact;  // every whole number up to this is exact
  void (*store)(int value, std::byte* to);
};

template <class T>
constexpr ElementType element_type(std::string_view name, int largest_exact) {
  return {name, sizeof(T), std::is_integral_v<T>, largest_exact, [](int value, std::byte* to) {
            const auto element = static_cast<T>(value);
            std::memcpy(to, &element, sizeof element);
          }};
}

inline constexpr std::array kElementTypes{
    element_type<std::uint8_t>("byte", 127),      element_type<std::int8_t>("int8", 127),
    element_type<std::int16_t>("int16", 32767),   element_type<std::int32_t>("int32", 1 << 30),
    element_type<std::int64_t>("int64", 1 << 30), element_type<float>("float", 1 << 24),
    element_type<double>("double", 1 << 30),
};

struct Operator {
  std::string_view name;
  bool is_bitwise;
  int neutral;
  int largest_input;
  int most_inputs;  // ranks whose input is not neutral; 0 for as many as cannot overflow
  int (*apply)(int, int);
};

inline constexpr std::array kOperators{
    Operator{"sum", false, 0, 15, 0, [](int a, int b) { return a + b; }},
    Operator{"prod", false, 1, 3, 4, [](int a, int b) { return a * b; }},
    Operator{"min", false, 127, 126, 4, [](int a, int b) { return a < b ? a : b; }},
    Operator{"max", false, 0, 127, 4, [](int a, int b) { return a > b ? a : b; }},
    Operator{"band", true, 127, 127, 3, [](int a, int b) { return a & b; }},
    Operator{"bor", true, 0, 127, 3, [](int a, int b) { return a | b; }},
    Operator{"bxor", true, 0, 127, 4, [](int a, int b) { return a ^ b; }},
};

inline constexpr int kAnyRank = -1;

// What a receive buffer holds beforehand. No message has this byte, and no reduction this element.
Tile poison_tile();

Tile message_tile(int from, int to);

struct Reduction {
  const ElementType* type;
  const Operator* op;
  int ranks;

  Tile input(int rank) const;
  // The inputs of ranks 0 to `count` - 1 combined, from `offset` bytes on.
  Tile result(int count, std::uint64_t offset = 0) const;
};

}  // namespace fabmark
