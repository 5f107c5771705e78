#include "benchmarks/messages/layout.hpp"

#include <fmt/ranges.h>

#include <array>
#include <map>
#include <tuple>

#include "model/error.hpp"
#include "model/quantities.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

constexpr int kLongestStride = 1 << 20;

MPI_Datatype indexed_type(const Layout::Stretches& blocks, MPI_Datatype element) {
  MPI_Datatype made = MPI_DATATYPE_NULL;
  MPI_Type_indexed(static_cast<int>(blocks.lengths.size()), blocks.lengths.data(), blocks.offsets.data(),
                   element, &made);
  return made;
}

MPI_Aint bytes_in(std::uint64_t elements, MPI_Datatype element) {
  int size = 0;
  MPI_Type_size(element, &size);
  return static_cast<MPI_Aint>(elements * size);
}

}  // namespace

Layout::Layout(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ':');
  const std::string_view kind = words.front();
  const std::size_t given = words.size() - 1;
  if (!(kind == "contiguous" && given == 0) && !(kind == "vector" && given == 2) &&
      !(kind == "indexed" && given > 0 && given % 2 == 0)) {
    throw UsageError("'{}' is not plain, contiguous, vector:STRIDE:BLOCK or indexed:BLOCK:GAP:BLOCK:GAP...",
                     text);
  }
  name_ = kind;
  std::vector<int> numbers;
  for (std::size_t i = 0; i < given; ++i) {
    const bool is_gap = kind == "indexed" && i % 2 == 1;
    numbers.push_back(parse_count(words[i + 1], is_gap ? 0 : 1, kLongestStride));
    name_ += fmt::format(":{}", numbers.back());
  }
  if (kind == "contiguous") numbers = {1, 0};
  if (kind == "vector") {
    if (numbers[1] > numbers[0]) throw UsageError("the block of '{}' is longer than its stride", text);
    numbers = {numbers[1], numbers[0] - numbers[1]};
  }
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    blocks_.lengths.push_back(numbers[i]);
    blocks_.offsets.push_back(stride_);
    elements_ += numbers[i];
    stride_ += numbers[i] + numbers[i + 1];
    if (stride_ > kLongestStride)
      throw UsageError("the blocks and gaps add up to more than the limit of {} elements", kLongestStride);
  }
}

std::uint64_t Layout::span(std::uint64_t elements) const {
  return (elements + elements_ - 1) / elements_ * stride_;
}

Layout::Stretches Layout::first(int elements) const {
  Stretches part;
  for (std::size_t i = 0; elements > 0; ++i) {
    part.lengths.push_back(std::min(elements, blocks_.lengths[i]));
    part.offsets.push_back(blocks_.offsets[i]);
    elements -= part.lengths.back();
  }
  return part;
}

// Each kind uses its own constructor, because libraries pack them by different code.
MPI_Datatype Layout::repeats(int count, MPI_Datatype element) const {
  MPI_Datatype made = MPI_DATATYPE_NULL;
  if (name_ == "contiguous") {
    MPI_Type_contiguous(count, element, &made);
  } else if (name_.starts_with("vector")) {
    MPI_Type_vector(count, elements_, stride_, element, &made);
  } else {
    const Datatype once(indexed_type(blocks_, element));
    MPI_Type_create_hvector(count, 1, bytes_in(stride_, element), once.get(), &made);
  }
  return made;
}

Datatype Layout::datatype(int elements, MPI_Datatype element) const {
  const int whole = elements / elements_;
  MPI_Datatype made = repeats(whole, element);
  if (const int rest = elements % elements_; rest > 0) {
    const Datatype body(made);
    const Datatype tail(indexed_type(first(rest), element));
    const std::array lengths{1, 1};
    const std::array<MPI_Aint, 2> offsets{0, bytes_in(span(elements - rest), element)};
    const std::array types{body.get(), tail.get()};
    MPI_Type_create_struct(2, lengths.data(), offsets.data(), types.data(), &made);
  }
  MPI_Type_commit(&made);
  return Datatype(made);
}

Tile Layout::tile(Tile message, std::uint64_t element_bytes, bool fills_gaps) const {
  static std::map<std::tuple<std::string, const std::byte*, std::uint64_t, bool>, std::vector<std::byte>>
      known;
  std::vector<std::byte>& bytes = known[{name_, message.data(), element_bytes, fills_gaps}];
  if (!bytes.empty()) return bytes;

  // An odd number of repeats, so that a fragment that lands a power of two away does not match.
  const std::uint64_t repeat_bytes = stride_ * element_bytes;
  bytes.assign(((message.size() / repeat_bytes + 2) | 1) * repeat_bytes, poison_tile().front());
  std::vector<bool> is_filled(stride_, fills_gaps);
  for (std::size_t i = 0; i < blocks_.lengths.size(); ++i)
    std::fill_n(is_filled.begin() + blocks_.offsets[i], blocks_.lengths[i], true);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (is_filled[at % repeat_bytes / element_bytes]) bytes[at] = message[at % message.size()];
  }
  return bytes;
}

}  // namespace fabmark
