#include "probe/gpu_support.hpp"

#include "property.hpp"

namespace fabmark {

using testing::HasSubstr;

TEST(GpuSupport, ALibraryThatCannotBeAskedNeedsTheUsersWord) {
  const GpuSupport silent{.library = "MVAPICH2 2.3.7"};
  EXPECT_THAT(silent.objection(false), HasSubstr("--assume-gpu-aware"));
  EXPECT_THAT(silent.objection(false), HasSubstr("MV2_USE_CUDA=1"));
  EXPECT_EQ(silent.objection(true), "");
}

TEST(GpuSupport, TheSwitchOutweighsHowItWasBuilt) {
  const GpuSupport off{.library = "Open MPI v4.1.4", .answer = true, .switched_off = true};
  EXPECT_THAT(off.objection(true), HasSubstr("set OMPI_MCA_opal_cuda_support=1"));
}

TEST(GpuSupport, AssumeGpuAwareOverrulesNegativeAnswer) {
  const GpuSupport support{.library = "MPICH 4.0.2", .answer = false};
  EXPECT_THAT(support.objection(false), HasSubstr("not GPU-aware"));
  EXPECT_EQ(support.objection(true), "");
}

TEST(GpuSupport, TreatsUnsetSwitchAsOffWhereThatIsTheDefault) {
  for (const auto& [library, variable] :
       {std::pair{"MVAPICH2 2.3.7 (ch3:mrail)", "MV2_USE_CUDA"},
        {"MVAPICH 3.0 (ch3:mrail)", "MVP_USE_CUDA"},
        {"MPI VERSION : CRAY MPICH version 8.1.28", "MPICH_GPU_SUPPORT_ENABLED"}}) {
    const GpuSupport support{.library = library, .answer = true};
    unsetenv(variable);
    EXPECT_THAT(support.objection(false), HasSubstr(fmt::format("set {}=1", variable)));
    setenv(variable, "1", 1);
    EXPECT_EQ(support.objection(false), "");
    setenv(variable, "off", 1);
    EXPECT_THAT(support.objection(true), HasSubstr("switched off"));
    unsetenv(variable);
  }
  EXPECT_EQ((GpuSupport{.library = "MVAPICH 4.1 (ch4:ofi)", .answer = true}.objection(false)), "");
}

TEST(GpuSupport, RequiresCudaSupportInUcxUnderPmlUcx) {
  const GpuSupport support{.library = "Open MPI v5.0.8", .answer = true, .ucx_lacks_cuda = true};
  EXPECT_THAT(support.objection(false), HasSubstr("UCX has no CUDA support"));
  EXPECT_EQ(support.objection(true), "");
}

}  // namespace fabmark
