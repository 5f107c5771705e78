#pragma once

#include "benchmarks/planning/request.hpp"
#include "model/error.hpp"

// The product of a request's axes.
namespace fabmark {

inline constexpr std::size_t kMostPoints = 200'000;

// A series before it has sizes.
struct Sweep {
  Series series;
  Spec spec;
  std::size_t team = 0;
  const Layer* layer = &kMpiLayer;
  std::string obstacle;
  std::vector<int> load_ranks;
};

template <class T>
std::vector<T> or_default(const std::vector<T>& asked, std::type_identity_t<T> usual) {
  return asked.empty() ? std::vector<T>{usual} : asked;
}

// Replaces each sweep by one for each of `values`.
void multiply(std::vector<Sweep>& sweeps, const auto& values, auto set) {
  if (sweeps.size() * values.size() > kMostPoints)
    throw UsageError("more than the limit of {} points", kMostPoints);
  std::vector<Sweep> product;
  for (const Sweep& sweep : sweeps) {
    for (const auto& value : values) set(product.emplace_back(sweep), value);
  }
  sweeps = std::move(product);
}

// Multiplies `sweeps`, which have their teams, by every other axis that the benchmark has but the size.
void vary_axes(const Benchmark& benchmark, const Request& request, std::vector<Sweep>& sweeps);

}  // namespace fabmark
