#pragma once

#include <string_view>
#include <vector>

#include "formats/input.hpp"
#include "model/result.hpp"

namespace fabmark {

// The launches in the output of OMB, IMB, nccl-tests and ucx_perftest; none if the text holds no such output.
// Throws UsageError, naming the line and the cause, if that output has no results or is ambiguous.
std::vector<Result> read_log(std::string_view text, const LogHints& hints);

}  // namespace fabmark
