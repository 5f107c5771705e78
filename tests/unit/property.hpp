#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

#include "model/error.hpp"

namespace fabmark {

// RapidCheck with a fixed seed, so that a failure repeats.
void check_property(auto property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;

  const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

inline auto refuses_with(const std::string& piece) {
  return testing::ThrowsMessage<UsageError>(testing::HasSubstr(piece));
}

}  // namespace fabmark
