#include "analysis/curves/parts.hpp"

namespace fabmark {

void find_from_curves(const Result& result, Findings& findings) {
  const std::vector<curves::Curve> all = curves::curves_in(result);
  // Only fabmark states its method.
  if (result.method) {
    summarise_paths(result, all, {}, findings);
    find_confirmed_drops(result, all, findings);
  } else {
    const curves::Inference inference = infer_from_log(result, all, findings);
    summarise_paths(result, all, inference, findings);
    find_drops_in_log(all, inference, findings);
  }
}

}  // namespace fabmark
