#include "model/failure.hpp"

namespace fabmark {

FailureOrigin make_failure(std::string message, std::string_view host, int rank, const Point* point) {
  FailureOrigin failure{.message = std::move(message), .host = std::string(host), .rank = rank};
  if (point != nullptr) {
    failure.benchmark = point->series.benchmark;
    failure.bytes = point->bytes;
  }
  return failure;
}

void add_failure(Result& result, FailureOrigin failure) {
  result.errors.push_back(failure.message);
  result.failures.push_back(std::move(failure));
}

}  // namespace fabmark
