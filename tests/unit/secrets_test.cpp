#include "model/secrets.hpp"

#include "probe/settings.hpp"
#include "property.hpp"

namespace fabmark {
namespace {

TEST(RedactValue, WithholdsByNameOrByValue) {
  for (const char* name : {"I_MPI_JWT", "MPICH_PW", "UCX_PW_1", "SSHPASS", "NCCL_PSK", "fi_auth_token"})
    EXPECT_EQ(redact_value(name, "a.b.c"), kWithheld) << name;
  for (const char* value : {"user:pw@host", "user:p@w@host:80", "eyJhbGc.eyJzdWI.c2ln", "http://host",
                            "4f9a81c2d07b33e1", "a=1,password=x", "-v --token x", "Bearer abc"})
    EXPECT_EQ(redact_value("UCX_PROXY", value), kWithheld) << value;
}

TEST(RedactValue, KeepsTunables) {
  const std::map<std::string, std::string> settings{
      {"UCC_TL_UCP_TUNE", "allreduce:0-4k:@knomial#bcast:@0"},
      {"UCX_NET_DEVICES", "mlx5_0:1,mlx5_1:1"},
      {"UCX_IB_PKEY", "0x7fff"},
      {"UCX_RC_FC_CREDITS", "64"},
      {"FI_CACHE_BYPASS", "1"},
      {"I_MPI_PIN", "on"},
      {"I_MPI_ADJUST_BCAST", "1:0-100;2:101-5000"},
      {"GLIBC_TUNABLES", "glibc.malloc.mmap_threshold=4096:glibc.malloc.top_pad=1"}};
  for (const auto& [name, value] : settings) EXPECT_EQ(redact_value(name, value), value);
}

TEST(TuningVariables, StoresNoSecret) {
  const std::array<const char*, 4> environment{"I_MPI_JWT=a.b.c", "MPICH_PW=x", "UCX_PROXY=user:pw@host",
                                               nullptr};
  EXPECT_THAT(tuning_variables(environment.data()),
              testing::ElementsAre(testing::Pair("UCX_PROXY", kWithheld)));
}

TEST(RedactCommand, WithholdsEveryFormOfAssignment) {
  EXPECT_EQ(redact_command("UCX_AUTH_TOKEN=x SLURM_JWT=y UCX_TLS=tcp fabmark run"),
            "UCX_AUTH_TOKEN=(withheld) SLURM_JWT=(withheld) UCX_TLS=tcp fabmark run");
  for (const char* prefix : {"TOKEN='a hunter'",
                             R"(TOKEN="a \" hunter")",
                             R"(TOKEN=a\ hunter)",
                             "env 'TOKEN=a hunter'",
                             "TOKEN=$(echo $(echo a) hunter)",
                             "TOKEN=`echo hunter`",
                             "export TOKEN=hunter;",
                             "true&&TOKEN=hunter",
                             "mpirun -x TOKEN=hunter",
                             "mpirun --mca ofi_auth_key hunter",
                             "mpirun --mca proxy u:hunter@host",
                             "mpiexec -genv MPICH_PW hunter",
                             "mpiexec -genv MPICH_PW hunter==",
                             "mpiexec -env MPICH_PW=hunter",
                             "mpiexec -genv PROXY http://host/?q=hunter",
                             "srun --export=ALL,A=1,SLURM_JWT=hunter,B=2",
                             "wrapper --password hunter",
                             "wrapper --password=hunter",
                             "sh -c 'A=1 TOKEN=hunter exec true';",
                             R"(ssh n1 "sh -c 'TOKEN=hunter true'";)",
                             "ssh n1 'A=1 TOKEN=hunter true';",
                             "ARGS='--token hunter'",
                             "PROXY=u:hunter@host",
                             "wrapper https://u:hunter@host",
                             "wrapper u:hunter=@host",
                             "curl -H 'Authorization: Basic hunter';",
                             "TOKEN=\\\nhunter",
                             "mpiexec -genv TOKEN \\\n hunter"}) {
    const std::string redacted = redact_command(std::string(prefix) + " fabmark run");
    EXPECT_THAT(redacted, testing::Not(testing::HasSubstr("hunter"))) << prefix;
    EXPECT_THAT(redacted, testing::EndsWith(" fabmark run")) << prefix;
  }
}

TEST(RedactCommand, LeavesOtherCommandsUnchanged) {
  for (const char* command :
       {"/opt/openmpi-5.0.3-4f9a81c2d07b33e1/bin/mpirun -n 8 --mca btl tcp,self --host n1:2,n2:2 fabmark run",
        "ssh user@n1 'UCX_TLS=rc fabmark run --sizes 8:1M' 2>&1",
        "mpiexec -genv MV2_USE_MCAST 0 \"$HOME/fabmark\" run",
        "mpiexec -genv UCC_TUNE bcast:@0 -env A=1 /opt/4f9a81c2d07b33e1/fabmark run", "echo 'unterminated"})
    EXPECT_EQ(redact_command(command), command);
}

TEST(RedactCommand, WithholdsAnyQuotedValue) {
  check_property([](std::string value) {
    std::erase(value, '\'');
    RC_ASSERT(redact_command("TOKEN='x" + value + "' run") == "TOKEN=(withheld) run");
  });
  std::string nested;
  for (int depth = 0; depth < 1000; ++depth) nested += "a $(";
  EXPECT_THAT(redact_command(nested + "TOKEN=hunter"), testing::Not(testing::HasSubstr("hunter")));
}

TEST(RedactOutput, WithholdsASecretOfTheCommandWithoutItsName) {
  EXPECT_EQ(redact_output("exit: rejected x and 'hunter2', with OTHER_PW=z", "PW=x TOKEN=hunter2 run"),
            "exit: rejected (withheld) and '(withheld)', with OTHER_PW=(withheld)");
}

TEST(RedactSecrets, CoversSettingsAndCommandLine) {
  Circumstances circumstances{.command = {"run", "--launcher", "mpirun -x SLURM_JWT=y -n 8", "--sizes", "8"},
                              .settings = {{"MPICH_PW", "x"}, {"UCX_TLS", "tcp"}},
                              .effective_settings = {{"ofi_auth_key", "x"}}};
  redact_secrets(circumstances);
  const Circumstances expected{
      .command = {"run", "--launcher", "mpirun -x SLURM_JWT=(withheld) -n 8", "--sizes", "8"},
      .settings = {{"MPICH_PW", "(withheld)"}, {"UCX_TLS", "tcp"}},
      .effective_settings = {{"ofi_auth_key", "(withheld)"}}};
  EXPECT_EQ(circumstances, expected);
  redact_secrets(circumstances);
  EXPECT_EQ(circumstances, expected);
}

}  // namespace
}  // namespace fabmark
