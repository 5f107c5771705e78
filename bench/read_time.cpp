// Prints the seconds that reading one file takes, and the points in it.
#include <fmt/format.h>

#include <chrono>

#include "formats/input.hpp"

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const auto start = std::chrono::steady_clock::now();
  const std::vector<fabmark::Result> launches = fabmark::read_results(arguments[1], {});
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
  std::size_t points = 0;
  for (const fabmark::Result& launch : launches) points += launch.measurements.size();
  fmt::print("{} {}\n", spent.count(), points);
}
