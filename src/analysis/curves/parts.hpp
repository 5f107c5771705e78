#pragma once

#include "analysis/curves/shapes.hpp"
#include "analysis/findings.hpp"

// The findings that are read from the curves.
namespace fabmark::curves {

// What the numbers of a log suggest. Empty for fabmark's own results, in which it is measured.
struct Inference {
  bool is_same_node = false;
  const Curve* stepping = nullptr;  // the curve that best shows a protocol switch,
  const Sample* step = nullptr;     // and its first sample after it
};

Inference infer_from_log(const Result& result, std::span<const Curve> all, Findings& findings);
void summarise_paths(const Result& result, std::span<const Curve> all, const Inference& inference,
                     Findings& findings);
void find_confirmed_drops(const Result& result, std::span<const Curve> all, Findings& findings);
void find_drops_in_log(std::span<const Curve> all, const Inference& inference, Findings& findings);

}  // namespace fabmark::curves
