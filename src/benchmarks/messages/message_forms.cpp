#include "benchmarks/messages/message_forms.hpp"

#include <climits>

#include "benchmarks/messages/layout.hpp"
#include "benchmarks/messages/mpi_link.hpp"
#include "benchmarks/plain_mpi.hpp"

namespace fabmark {
namespace {

std::optional<Layout> layout_of(const Spec& spec) {
  const std::string& text = spec.value_of(kLayoutAxis);
  return text == kLayoutAxis.usual() ? std::nullopt : std::optional(Layout(text));
}

bool takes_any_source(const Spec& spec) { return spec.value_of(kSourceAxis) != kSourceAxis.usual(); }

class FormedLink : public MpiLink {
 public:
  FormedLink(const Spec& spec, Venue& venue) : MpiLink(spec, venue), any_source_(takes_any_source(spec)) {
    if (const auto layout = layout_of(spec)) {
      derived_ = layout->datatype(size_.count, size_.type);
      size_.count = 1;
      size_.type = derived_.get();
    }
  }

  void receive(std::byte* into, int peer) { MpiLink::receive(into, source(peer)); }
  void post_receive(std::byte* into, int peer) { MpiLink::post_receive(into, source(peer)); }
  void send_and_receive(const std::byte* from, int to_peer, std::byte* into, int from_peer) {
    MpiLink::send_and_receive(from, to_peer, into, source(from_peer));
  }

 private:
  int source(int peer) const { return any_source_ ? MPI_ANY_SOURCE : peer; }

  bool any_source_;
  Datatype derived_;
};

// The sender's gaps hold data too, and the receiver's must keep their poison.
Flow laid_out(Flow flow, const Layout& layout, const Spec& spec) {
  const std::uint64_t unit = spec.type->size;
  for (Region& input : flow.inputs) {
    input.bytes = layout.span(spec.elements()) * unit;
    input.content = layout.tile(input.content, unit, true);
  }
  const int rest = static_cast<int>(spec.elements() % layout.elements_per_repeat());
  const std::uint64_t whole_bytes = layout.span(spec.elements() - rest) * unit;
  std::uint64_t filled_bytes = whole_bytes;
  if (rest > 0) {
    const Layout::Stretches tail = layout.first(rest);
    filled_bytes += (tail.offsets.back() + tail.lengths.back()) * unit;
  }
  if (flow.outputs.empty()) return flow;
  Region& output = flow.outputs.front();
  output.bytes = filled_bytes;
  output.content = layout.tile(output.content, unit, false);
  if (const std::uint64_t unused = layout.span(spec.elements()) * unit - filled_bytes; unused > 0)
    flow.outputs.push_back({Side::receive, filled_bytes, unused, poison_tile()});
  return flow;
}

}  // namespace

constinit const OwnAxis kSourceAxis{"source", "Receive from the partner, or from MPI_ANY_SOURCE",
                                    "specific,any"};

constinit const OwnAxis kLayoutAxis{
    "layout",
    "plain (the default), or a derived datatype: contiguous, vector:STRIDE:BLOCK, "
    "indexed:BLOCK:GAP:BLOCK:GAP...",
    "plain", [](const std::string& typed) { return typed == "plain" ? typed : Layout(typed).name(); }};

void apply_message_form(Case& one, const Spec& spec, const MessagePattern& pattern) {
  const std::optional<Layout> layout = layout_of(spec);
  if (!layout && !takes_any_source(spec)) return;
  // All that OMB's logs say of a layout.
  if (layout) one.point.series.variant.try_emplace("datatype", "derived");
  if (!keep_if_plain_mpi(one, layout ? "--layout" : "--source any")) return;
  if (layout && spec.elements() > INT_MAX) {
    one.skipped = "a layout holds fewer than 2^31 elements";
    return;
  }
  if (!one.flow) return;

  one.make_operation = [&pattern, spec](Venue& venue) {
    return over_link<FormedLink>({.pattern = &pattern}, spec, venue);
  };
  if (!layout) return;
  const Flow flow = laid_out(one.flow(false), *layout, spec);
  one.flow = [flow](bool /*as_root*/) { return Flow(flow); };
  one.send_bytes = flow.extent(Side::send);
  one.receive_bytes = flow.extent(Side::receive);
}

}  // namespace fabmark
