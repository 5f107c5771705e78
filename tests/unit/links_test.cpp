#include <set>

#include "analysis/compare/changes.hpp"
#include "analysis/findings.hpp"
#include "analysis/link_ranking.hpp"
#include "formats/result_json.hpp"
#include "measure/link_schedule.hpp"
#include "property.hpp"

namespace fabmark {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Hosts h0, h1, ... at 1000 MB/s and 2 us, but for what `spoil` changes. Suspects stay as they are alone.
Result fabric_of(int hosts, const std::function<void(Link&)>& spoil) {
  Result result{.complete = true};
  for (int from = 0; from < hosts; ++from) {
    result.circumstances.ranks.push_back({.host = fmt::format("h{}", from)});
    for (int to = 0; to < hosts; ++to) {
      if (from != to) spoil(result.links.emplace_back(Link{from, to, 2, 1000}));
    }
  }
  for (const std::size_t suspect : link_suspects(result.links)) result.links[suspect].alone = true;
  return result;
}

Result narrowed(int hosts, const std::function<bool(int from, int to)>& is_slow) {
  return fabric_of(hosts,
                   [&](Link& link) { link.bandwidth_mb_s = is_slow(link.from, link.to) ? 500 : 1000; });
}

// Each finding as "from>to host direction links".
std::vector<std::string> blamed_in(const Result& result) {
  Findings findings;
  find_slow_link(result, findings);
  std::vector<std::string> blamed;
  for (Finding& finding : findings) {
    const auto text = [&](const char* key) { return std::get<std::string>(finding.details[key]); };
    blamed.push_back(fmt::format("{}>{} {} {} {}", text("from"), text("to"), text("host"), text("direction"),
                                 std::get<std::uint64_t>(finding.details["links"])));
  }
  return blamed;
}

TEST(LinkSchedule, PairsAreDisjointAndNewAndEveryHostHasItsPeers) {
  check_property([] {
    const int hosts = *rc::gen::inRange(2, 70);
    const int peers = *rc::gen::element(1, 2, 8, hosts - 1);
    const LinkSchedule schedule(hosts, peers, *rc::gen::inRange(0, 100));
    RC_ASSERT(schedule.rounds() <= std::min(peers + 1, hosts));
    std::vector<std::set<int>> met(hosts);
    for (int round = 0; round < schedule.rounds(); ++round) {
      std::set<int> busy;
      for (const Hop pair : schedule.pairs_in(round)) {
        RC_ASSERT(busy.insert(pair.from).second && busy.insert(pair.to).second);
        RC_ASSERT(met.at(pair.from).insert(pair.to).second && met.at(pair.to).insert(pair.from).second);
      }
    }
    for (const std::set<int>& others : met) RC_ASSERT(std::ssize(others) >= std::min(peers, hosts - 1));
  });
}

TEST(LinkSchedule, SamplesAbove64Hosts) {
  EXPECT_EQ(LinkSchedule::usual_peers(64), 63);
  EXPECT_EQ(LinkSchedule::usual_peers(128), 32);
  EXPECT_EQ(LinkSchedule::usual_peers(10'000), 8);
}

TEST(SlowLink, OneBadHostIsOneFinding) {
  for (const int hosts : {3, 4, 40}) {
    EXPECT_THAT(blamed_in(narrowed(hosts, [](int from, int) { return from == 2; })),
                ElementsAre(fmt::format("h2>h0 h2 sending {}", hosts - 1)));
    EXPECT_THAT(blamed_in(narrowed(hosts, [](int, int to) { return to == 2; })),
                ElementsAre(fmt::format("h0>h2 h2 receiving {}", hosts - 1)));
    EXPECT_THAT(blamed_in(narrowed(hosts, [](int from, int to) { return from == 2 || to == 2; })),
                ElementsAre(fmt::format("h2>h0 h2 both {}", 2 * (hosts - 1))));
  }
}

TEST(SlowLink, TwoBadHostsDoNotHideEachOtherOrBlameAThird) {
  EXPECT_THAT(blamed_in(narrowed(4, [](int from, int) { return from >= 2; })),
              ElementsAre("h2>h0 h2 sending 3", "h3>h0 h3 sending 3"));
}

TEST(SlowLink, NoHostIsBlamedForOneLink) {
  for (const int hosts : {2, 8})
    EXPECT_THAT(blamed_in(narrowed(hosts, [](int from, int to) { return from == 1 && to == 0; })),
                ElementsAre("h1>h0   1"));
}

TEST(SlowLink, ASlowUplinkIsOneFinding) {
  for (const int hosts : {4, 8}) {
    EXPECT_THAT(
        blamed_in(narrowed(hosts, [&](int from, int to) { return 2 * from / hosts != 2 * to / hosts; })),
        ElementsAre(fmt::format("h0>h{}   {}", hosts / 2, hosts * hosts / 2)));
  }
}

TEST(SlowLink, EveryHostBehindABadSwitchIsCountedInFewFindings) {
  const Result result = narrowed(100, [](int from, int to) { return from < 12 && to >= 12; });
  const std::vector<std::string> blamed = blamed_in(result);
  ASSERT_EQ(blamed.size(), 9);
  EXPECT_THAT(blamed.back(), testing::EndsWith(fmt::format(" {}", 4 * 88)));
}

TEST(SlowLink, MoreSwitchesOnTheWayAreNoFault) {
  EXPECT_THAT(blamed_in(fabric_of(16,
                                  [](Link& link) {
                                    if (link.from / 8 != link.to / 8) link = {link.from, link.to, 5, 750};
                                  })),
              IsEmpty());
}

TEST(SlowLink, CongestionIsNoFaultAndItsSuspectsAreFew) {
  Result result = narrowed(200, [](int from, int to) { return from / 100 != to / 100; });
  EXPECT_EQ(link_suspects(result.links).size(), 128);
  for (Link& link : result.links) link.alone = false;
  EXPECT_THAT(blamed_in(result), IsEmpty());
}

TEST(SlowLink, LatencyNeedsBothDirectionsAndIsToldOnce) {
  const auto delayed = [](auto is_late, double bandwidth) {
    return blamed_in(fabric_of(6, [&](Link& link) {
      if (is_late(link)) link = {link.from, link.to, 20, bandwidth};
    }));
  };
  const auto with_host_1 = [](const Link& link) { return link.from == 1 || link.to == 1; };
  EXPECT_THAT(delayed(with_host_1, 1000), ElementsAre("h1>h0 h1 both 10"));
  EXPECT_THAT(delayed(with_host_1, 100), ElementsAre("h1>h0 h1 both 10"));
  EXPECT_THAT(delayed([](const Link& link) { return link.from + link.to == 1; }, 1000),
              ElementsAre("h0>h1   1"));
  EXPECT_THAT(delayed([](const Link& link) { return link.from == 1; }, 1000), IsEmpty());
}

TEST(SlowLink, IsAChangeBetweenRuns) {
  const Changes changes = changes_between({"old", {narrowed(4, [](int, int) { return false; })}},
                                          {"new", {narrowed(4, [](int from, int) { return from == 2; })}});
  EXPECT_THAT(changes.list, ElementsAre(testing::FieldsAre("slow links", "none", "h2 sending")));
}

TEST(LinksInFiles, MustJoinTwoHostsOfTheRun) {
  Result result = narrowed(2, [](int, int) { return false; });
  EXPECT_EQ(results_from_json_text(to_json_text(result)), std::vector{result});
  result.links.back().to = 2;
  EXPECT_THAT([&] { results_from_json_text(to_json_text(result)); },
              refuses_with("not two of the run's 2 hosts"));
}

}  // namespace
}  // namespace fabmark
