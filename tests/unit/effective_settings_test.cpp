#include <fstream>

#include "analysis/compare/changes.hpp"
#include "model/circumstances.hpp"
#include "model/hazard_kinds.hpp"
#include "probe/ignored_settings.hpp"
#include "probe/rules_file.hpp"
#include "property.hpp"

namespace fabmark {
namespace {

constexpr Library kOpenMpi4{Family::open_mpi, 4, 1, 4};
constexpr Library kOpenMpi5{Family::open_mpi, 5, 0, 8};
constexpr const char* kBcastRules = "2 # collectives 9\n7 1 2 2\n0 0 0 0\n0x400 3 0 0\n2 1 2 1\n0 0 0 0\n";

Contender make_side_with_settings(const std::string& library, SettingMap effective,
                                  SettingMap environment = {}) {
  effective.emplace(kOtherSettings, kDefaultValue);
  return {
      .launches = {
          {.circumstances = {.library = library, .settings = environment, .effective_settings = effective},
           .method = Method{}}}};
}

TEST(ParseTunedRules, ListsCollectivesWithSelectedAlgorithm) {
  EXPECT_THAT(parse_tuned_rules(kBcastRules, kOpenMpi4).value(), testing::ElementsAre("bcast"));
}

TEST(ParseTunedRules, RejectsWhatOpenMpiDiscards) {
  for (const auto& [text, error] : {std::pair{"", "ends before the number of collectives"},
                                    {"1 7 1 2 2 0 3 0 0", "ends before the message size"},
                                    {"1 7 1 2 1 8 3 0 0", "is 8, and must be 0"},
                                    {"1 22 0", "collective id is 22"},
                                    {"23", "number of collectives is 23"},
                                    {"1 7 1 2 1 0 -3 0 0", "algorithm is negative"},
                                    {"\n{\"rule_file_version\": 3}", "JSON"}}) {
    EXPECT_THAT(parse_tuned_rules(text, kOpenMpi5).error_or("accepted"), testing::HasSubstr(error));
  }
}

TEST(ParseTunedRules, AcceptsVersionLineOnlyWhereTheLibraryDoes) {
  const std::string text = "rule-file-version-2\n2\n7 1 2 1\n0 3 0 0 16\n3 1 2 1\n0 1 0 0\n";
  EXPECT_THAT(parse_tuned_rules(text, kOpenMpi5).value(), testing::ElementsAre("alltoall", "bcast"));
  EXPECT_THAT(parse_tuned_rules(text, kOpenMpi4).error_or("accepted"), testing::HasSubstr("4.1.8"));
}

TEST(IgnoredAlgorithmSettings, NameTheOverriddenSettingByVersion) {
  const std::string path = fmt::format("{}rules-{}", testing::TempDir(), getpid());
  std::ofstream(path) << kBcastRules;
  SettingMap settings{{"OMPI_MCA_coll_tuned_use_dynamic_rules", "true"},
                      {"OMPI_MCA_coll_tuned_dynamic_rules_filename", path},
                      {"OMPI_MCA_coll_tuned_allreduce_algorithm", "ring"}};
  EXPECT_THAT(find_ignored_algorithm_settings(settings, kOpenMpi4), testing::IsEmpty());
  settings["OMPI_MCA_coll_tuned_bcast_algorithm"] = "chain";
  EXPECT_EQ(find_ignored_algorithm_settings(settings, kOpenMpi4).at(0).facts.at("setting"),
            "OMPI_MCA_coll_tuned_bcast_algorithm");
  EXPECT_EQ(find_ignored_algorithm_settings(settings, kOpenMpi5).at(0).facts.at("setting"),
            "OMPI_MCA_coll_tuned_dynamic_rules_filename");
  std::remove(path.c_str());
}

TEST(IgnoredAlgorithmSettings, IncludeHanRulesFileWithoutItsSwitch) {
  SettingMap settings{{"OMPI_MCA_coll_han_dynamic_rules_filename", "han.rules"}};
  EXPECT_EQ(find_ignored_algorithm_settings(settings, kOpenMpi5).at(0).kind, hazard::kNoHanFileRules);
  settings["OMPI_MCA_coll_han_use_dynamic_file_rules"] = "true";
  EXPECT_THAT(find_ignored_algorithm_settings(settings, kOpenMpi5), testing::IsEmpty());
}

TEST(FindUnreadableRulesFile, ChecksOnlySettingsOfTheRunningLibrary) {
  const SettingMap settings{{"MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE", testing::TempDir()}};
  EXPECT_EQ(find_unreadable_rules_file(settings, {Family::mpich}, "n1").value().facts.at("error"),
            "Is a directory");
  EXPECT_FALSE(find_unreadable_rules_file(settings, kOpenMpi4, "n1"));
}

TEST(ChangesBetween, ListsEffectiveSettingOnce) {
  const Contender baseline = make_side_with_settings("Open MPI v4.1.4", {});
  const SettingMap tcp{{"OMPI_MCA_btl", "tcp"}};
  EXPECT_THAT(changes_between(baseline, make_side_with_settings("Open MPI v4.1.4", tcp)).list,
              testing::ElementsAre(testing::FieldsAre("OMPI_MCA_btl", "(default)", "tcp")));
  EXPECT_THAT(changes_between(baseline, make_side_with_settings("Open MPI v4.1.4", tcp, tcp)).list,
              testing::SizeIs(1));
}

TEST(ChangesBetween, OmitsEffectiveSettingsThatCannotBeCompared) {
  const Contender candidate = make_side_with_settings("Open MPI v4.1.4", {{"OMPI_MCA_btl", "tcp"}});
  Contender unrecorded = candidate;
  unrecorded.launches.front().circumstances.effective_settings.clear();
  EXPECT_THAT(changes_between(unrecorded, candidate).list, testing::IsEmpty());
  EXPECT_THAT(changes_between(make_side_with_settings("MPICH 4.0.2", {}), candidate).list,
              testing::ElementsAre(testing::FieldsAre("library", testing::_, testing::_)));
}

}  // namespace
}  // namespace fabmark
