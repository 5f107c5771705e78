#pragma once

#include "measure/workspace.hpp"
#include "model/links.hpp"

namespace fabmark {

// One end of a link.
struct LinkEnd {
  LinkFigure figure;
  std::uint64_t bytes;
  bool starts;
  int partner;  // a rank of the venue's communicator
};

// What that end does, with `window` messages in flight if it streams.
using LinkCaseMaker = Case (*)(const LinkEnd& end, int window);

struct LinkReading {
  double value;  // in the figure's unit; the same at both ends
  std::optional<Mismatch> mismatch;
};

// Both ends call it together. The venue's channel is the two of them.
LinkReading time_link(LinkCaseMaker make_case, const LinkEnd& end, Venue& venue, const Buffers& buffers);

}  // namespace fabmark
