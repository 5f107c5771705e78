#include "stats/trimmed.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <map>
#include <numeric>

namespace fabmark {

Trimmed trimmed(std::vector<double> values) {
  std::ranges::sort(values);
  const std::ptrdiff_t margin = std::ssize(values) / 5;
  const auto first = values.begin() + margin;
  const auto last = values.end() - margin;
  Trimmed result{.count = static_cast<int>(last - first)};
  result.mean = std::accumulate(first, last, 0.0) / result.count;
  if (result.degrees() == 0) return result;

  std::fill(values.begin(), first, *first);
  std::fill(last, values.end(), *(last - 1));
  const double centre =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  for (const double value : values) result.variance += (value - centre) * (value - centre) / result.degrees();
  return result;
}

double critical_t(int degrees, double tail) {
  thread_local std::map<std::pair<int, double>, double> known;
  const auto [entry, is_new] = known.try_emplace({degrees, tail});
  if (is_new) entry->second = quantile(complement(boost::math::students_t(degrees), tail));
  return entry->second;
}

}  // namespace fabmark
