#pragma once

#include <vector>

namespace fabmark {

// The mean without the highest and lowest fifth, and what Yuen's test needs of it.
struct Trimmed {
  double mean = 0;
  // Such that the mean's variance is this over `count`. Zero where there is no degree of freedom.
  double variance = 0;
  int count = 0;  // of the values that were kept

  int degrees() const { return count - 1; }
};

// Needs at least one value.
Trimmed trimmed(std::vector<double> values);

// The value that Student's t exceeds with probability `tail`.
double critical_t(int degrees, double tail);

}  // namespace fabmark
