#include <fstream>
#include <nlohmann/json.hpp>

#include "formats/csv.hpp"
#include "formats/result_json.hpp"
#include "formats/values.hpp"
#include "property.hpp"
#include "render/letters.hpp"

namespace fabmark {

TEST(ResultFile, ReadsBackWhatWasWritten) {
  check_property([] {
    const auto text = rc::gen::container<std::string>(rc::gen::inRange<char>(1, 127));
    Measurement measurement{.point = {{.benchmark = "x" + *text, .ranks = *rc::gen::inRange(2, 99)}}};
    measurement.point.bytes = *rc::gen::inRange<std::uint64_t>(0, 1ULL << 40);
    measurement.point.series.variant[*text] = *text;
    if (*rc::gen::arbitrary<bool>()) measurement.time_us = *rc::gen::positive<double>();
    measurement.figures[*text] = *rc::gen::arbitrary<double>();
    measurement.samples_us = *rc::gen::container<std::vector<double>>(rc::gen::positive<double>());
    Result result{.complete = true, .notes = {*text}, .finer_measurements = {measurement, measurement}};
    for (int left = *rc::gen::inRange(0, 5); left > 0; --left)
      result.measurements.emplace_back(measurement).hosts = left;
    RC_ASSERT(results_from_json_text(to_json_text(result)) == std::vector{result});
  });
}

TEST(ResultFile, ReadsAlikeHoweverItIsLaidOut) {
  Result result;
  for (const char* name : {"a", "b", "c", "d"})
    result.measurements.push_back({.point = {{.benchmark = name}}});
  const std::string text = to_json_text(result);
  for (std::size_t end = text.find('\n'); end != std::string::npos; end = text.find('\n', end + 1))
    EXPECT_EQ(results_from_json_text(std::string(text).insert(end, "\r")), std::vector{result}) << end;
}

TEST(ResultFile, VersionOneOpensWhole) {
  for (const char* file : {FABMARK_FIXTURES "/result-v1.json", FABMARK_FIXTURES "/result-v1-hosts.json"}) {
    const auto stored = nlohmann::json::parse(std::ifstream(file));
    const auto rewritten = nlohmann::json::parse(to_json_text(results_from_json_text(stored.dump()).at(0)));
    for (const auto& change : nlohmann::json::diff(stored, rewritten))
      EXPECT_EQ(change["op"], "add") << change.dump();
    EXPECT_EQ(rewritten["points"].size(), stored["points"].size());
  }
}

TEST(ResultFile, BadOnesNameTheCause) {
  const auto with = [](const std::string& rest) {
    return [rest] { results_from_json_text(R"({"format": "fabmark-result", "version": )" + rest); };
  };
  EXPECT_THAT(with("99}"), refuses_with("newer fabmark"));
  EXPECT_THAT(with("1, "), refuses_with("not valid JSON"));
  EXPECT_THAT(with(R"(1, "points": [{"benchmark": "x", "bytes": -1}]})"), refuses_with("points: bytes: -1"));
  EXPECT_THAT(with(R"(1, "points": [{"bytes": 1}]})"), refuses_with("points: one has no benchmark"));
  EXPECT_THAT(with(R"(1, "points": [null]})"), refuses_with("points: expected an object, not null"));
  EXPECT_THAT(with(R"(1, "circumstances": {"ranks": {}}})"),
              refuses_with("circumstances: ranks: expected a list"));
  EXPECT_THAT(with(R"("one"})"), refuses_with("version"));
  EXPECT_THAT([] { results_from_json_text(R"({"format": "fabmark-result", "points": [[]], "version": 2})"); },
              refuses_with("newer fabmark"));
  EXPECT_THAT(with(std::string(100'000, '[')), refuses_with("nested deeper"));
}

TEST(UsersText, StaysText) {
  EXPECT_EQ(csv_value("=1+1"), "'=1+1");
  EXPECT_EQ(csv_value("a,\"b\""), R"("a,""b""")");
  EXPECT_EQ(printable("n1\033[2J"), "n1?[2J");
}

}  // namespace fabmark
