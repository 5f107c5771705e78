#pragma once

#include <vector>

#include "formats/logs/table.hpp"

namespace fabmark::logs {

// Adds a point for each row, with the figures that the log left out derived from those that it printed.
void add_measurements(const Table& table, std::vector<Measurement>& measurements);

}  // namespace fabmark::logs
