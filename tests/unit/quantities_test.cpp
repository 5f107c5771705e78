#include "model/quantities.hpp"

#include "model/text.hpp"
#include "property.hpp"

namespace fabmark {

using testing::ElementsAre;

TEST(Sizes, RangesIncludeBothEnds) {
  EXPECT_THAT(parse_sizes("0:4"), ElementsAre(0, 1, 2, 4));
  EXPECT_THAT(parse_sizes("1000:1500"), ElementsAre(1000, 1500));
  EXPECT_THAT(parse_sizes("4000:4050:+20"), ElementsAre(4000, 4020, 4040, 4050));
  EXPECT_THAT(parse_sizes("1:64:x8, 8,1.5k"), ElementsAre(1, 8, 64, 1536));
  EXPECT_THAT(parse_sizes("4294967297"), ElementsAre(4 * kGiB + 1));
}

TEST(Sizes, BadOnesNameTheCause) {
  EXPECT_THAT([] { parse_sizes("1.5"); }, refuses_with("whole number"));
  EXPECT_THAT([] { parse_sizes("1:2:+0"); }, refuses_with("step of zero"));
  EXPECT_THAT([] { parse_sizes("1:1T:+1"); }, refuses_with("limit"));
  EXPECT_THAT([] { parse_sizes("1e30"); }, refuses_with("largest size"));
  EXPECT_THAT([] { parse_percentage("0.02"); }, refuses_with("like 2%"));
}

TEST(Sizes, PrintedSizesReadBack) {
  check_property([] {
    const auto size = *rc::gen::inRange<std::uint64_t>(0, 1 << 20) << *rc::gen::inRange(0, 20);
    RC_ASSERT(parse_size(format_size(size)) == size);
  });
}

TEST(Sizes, AnyTextIsAscendingOrRefused) {
  check_property([] {
    const auto letter = rc::gen::elementOf(std::string("01294:,+xk."));
    const auto text = *rc::gen::container<std::string>(*rc::gen::inRange(0, 8), letter);
    try {
      const auto sizes = parse_sizes(text);
      RC_ASSERT(!sizes.empty() && std::ranges::is_sorted(sizes));
    } catch (const UsageError& error) {
      RC_ASSERT(!std::string_view(error.what()).empty());
    }
  });
}

TEST(Units, HaveThreeDigits) {
  EXPECT_EQ(format_time(0.11), "110 ns");
  EXPECT_EQ(format_time(999.6), "1.00 ms");
  EXPECT_EQ(format_time(9.996), "10.0 us");
  EXPECT_EQ(format_bandwidth(18252), "18.3 GB/s");
  EXPECT_EQ(format_ranges(std::vector{0, 1, 2, 5}), "0-2,5");
}

TEST(Names, OnlyCloseOnesAreSuggested) {
  EXPECT_EQ(nearest_name("alreduce", {"reduce", "allreduce"}), "allreduce");
  EXPECT_EQ(nearest_name("zzzzzz", {"reduce", "allreduce"}), std::nullopt);
}

}  // namespace fabmark
