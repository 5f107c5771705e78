#include "model/library.hpp"

#include "model/mpich_bugs.hpp"
#include "property.hpp"

namespace fabmark {

TEST(Library, ParsesWholeVersion) {
  EXPECT_EQ(Library::named("Open MPI v5.0.11").get_version(), (Version{5, 0, 11}));
  EXPECT_EQ(Library::named("MPICH 4.1 (ch4:ofi)").get_version(), (Version{4, 1, 0}));
  EXPECT_EQ(Library::named("MPICH 4.3.2rc1 (ch4:ucx)").get_version(), (Version{4, 3, 2}));
  EXPECT_EQ(Library::named("MVAPICH2 Version : 2.3.7").get_version(), (Version{2, 3, 7}));
  EXPECT_EQ(Library::named("unknown").get_version(), Version{});
}

TEST(MpichBugs, ApplyFromFirstAffectedReleaseUntilFix) {
  EXPECT_TRUE(mpich_bug::kPersistentScatter.contains("MPICH 4.3.1 (ch4:ofi)"));
  EXPECT_FALSE(mpich_bug::kPersistentScatter.contains("MPICH 4.3.2 (ch4:ofi)"));
  EXPECT_FALSE(mpich_bug::kPersistentGather.contains("MPICH 4.10.0"));
  EXPECT_TRUE(mpich_bug::kInPlaceReduce.contains("MPICH 3.4.3"));
  EXPECT_FALSE(mpich_bug::kInPlaceReduce.contains("MPICH 3.3.2"));
  EXPECT_FALSE(mpich_bug::kPersistentScatter.contains("MVAPICH 4.1"));
}

}  // namespace fabmark
