#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

// What this process has mapped into its memory.
namespace fabmark {

// A number for each file or segment that it shares and may write. Another process of this machine gets the
// same number for the same one.
std::vector<std::size_t> shared_segments();

// Whether it has loaded a file whose path has `piece` in it.
bool has_loaded(std::string_view piece);

}  // namespace fabmark
