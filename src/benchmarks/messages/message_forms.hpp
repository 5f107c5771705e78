#pragma once

#include <array>

#include "benchmarks/benchmark.hpp"

// Wildcard receives and derived datatypes, as axes of the point-to-point benchmarks.
namespace fabmark {

extern const OwnAxis kSourceAxis;
extern const OwnAxis kLayoutAxis;
inline constexpr std::array<const OwnAxis*, 2> kMessageFormAxes{&kSourceAxis, &kLayoutAxis};

// Gives `one` the form that those axes ask for.
void apply_message_form(Case& one, const Spec& spec, const MessagePattern& pattern);

}  // namespace fabmark
