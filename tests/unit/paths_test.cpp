#include <filesystem>
#include <fstream>

#include "analysis/findings.hpp"
#include "probe/eager_search.hpp"
#include "probe/transport.hpp"
#include "property.hpp"

namespace fabmark::paths_test {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::uint64_t kSent = 32768;
constexpr std::uint64_t kWithHeaders = 34000;

// A sysfs tree as the kernel's Documentation/ABI describes it, in sysfs-class-infiniband and sysfs-class-net.
class Adapters : public testing::Test {
 protected:
  Adapters() { EXPECT_NE(mkdtemp(root_.data()), nullptr); }
  ~Adapters() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& text) const {
    const std::filesystem::path file = root_ + "/class/" + name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text << '\n';
  }

  void add_port(const std::string& device, const std::string& state = "4: ACTIVE",
                bool counted = true) const {
    const std::string port = "infiniband/" + device + "/ports/1/";
    write("infiniband/" + device + "/device/vendor", "0x15b3");
    write(port + "state", state);
    write(port + "rate", "100 Gb/sec (4X EDR)");
    write(port + "link_layer", "InfiniBand");
    if (counted) write(port + "counters/port_rcv_data", "5000000000");
  }

  // The ports' counts after `bytes` arrived on mlx5_0.
  BytesByName receive_on_port(std::uint64_t bytes) const {
    const Traffic before = Traffic::so_far(root_);
    write("infiniband/mlx5_0/ports/1/counters/port_rcv_data", std::to_string(5000000000 + bytes / 4));
    return Traffic::so_far(root_).since(before).rdma;
  }

  Path identify() const { return identify_transport(seen_, root_); }

  Finding finding() const {
    Result result{
        .circumstances = {.library = "Open MPI v4.1.4", .ranks = {{"a"}, {"b"}}, .paths = {identify()}}};
    result.circumstances.paths.front().peer = 1;
    Findings findings;
    find_transports(result, findings);
    return findings.at(0);
  }

  std::string root_ = testing::TempDir() + "sysfs-XXXXXX";
  Sighting seen_{.payload = kSent, .across_hosts = true, .peer_has_rdma = true};
};

TEST_F(Adapters, RdmaIsCountedInWordsOnTheActivePort) {
  add_port("mlx5_0");
  add_port("mlx5_1", "1: DOWN");
  seen_.during.rdma = receive_on_port(kWithHeaders);
  EXPECT_EQ(seen_.during.rdma, (BytesByName{{"mlx5_0:1", kWithHeaders}}));
  EXPECT_EQ(identify().transport, "rdma");
  EXPECT_EQ(identify().rated_mb_s, 12500);
  EXPECT_EQ(finding().severity, Severity::info);
  EXPECT_THAT(finding().message, HasSubstr("between a and b go over RDMA on mlx5_0:1 (InfiniBand"));
}

TEST_F(Adapters, OnePortOfSeveralDoesNotRateThePath) {
  add_port("mlx5_0");
  add_port("mlx5_1");
  seen_.during.rdma = receive_on_port(kWithHeaders);
  EXPECT_EQ(identify().interface, "mlx5_0:1");
  EXPECT_EQ(identify().rated_mb_s, std::nullopt);
}

TEST_F(Adapters, IpOverInfinibandIsTcpAndWarns) {
  add_port("mlx5_0");
  write("net/ib0/type", "32");
  seen_.during = {.tcp = {{"ib0", kWithHeaders}}, .rdma = receive_on_port(kWithHeaders)};
  EXPECT_EQ(identify().transport, "tcp");
  EXPECT_EQ(finding().severity, Severity::warning);
  EXPECT_THAT(finding().message,
              AllOf(HasSubstr("TCP on ib0 (IP over InfiniBand)"), HasSubstr("RDMA is active on mlx5_0:1"),
                    HasSubstr("OMPI_MCA_pml=ucx")));
  seen_.peer_has_rdma = false;
  EXPECT_EQ(finding().severity, Severity::info);
}

TEST_F(Adapters, OnlyADeviceHasARating) {
  add_port("mlx5_0", "1: DOWN");
  write("net/eth0/speed", "10000");
  seen_.during.tcp = {{"eth0", kWithHeaders}, {"lo", 40}};
  EXPECT_EQ(identify().interface, "eth0");
  EXPECT_EQ(finding().severity, Severity::info);
  EXPECT_EQ(identify().rated_mb_s, std::nullopt);
  write("net/eth0/device/vendor", "0x8086");
  EXPECT_EQ(identify().rated_mb_s, 1250);
  write("net/eth0/speed", "-1");
  EXPECT_EQ(identify().rated_mb_s, std::nullopt);
}

TEST_F(Adapters, AnotherJobsTrafficIsNotTakenForOurs) {
  add_port("mlx5_0");
  seen_.during.rdma = seen_.idle.rdma = receive_on_port(kWithHeaders);
  EXPECT_EQ(identify().transport, "unknown");
}

TEST_F(Adapters, SharedMemoryNeedsASegmentAndEveryCounterQuiet) {
  add_port("mlx5_0");
  EXPECT_EQ(identify().transport, "unknown");
  seen_.share_memory = true;
  EXPECT_EQ(identify().transport, "shared-memory");
  EXPECT_EQ(finding().severity, Severity::warning);

  seen_.during.interfaces = {{"eth0", kWithHeaders}};
  EXPECT_EQ(identify().transport, "unknown");
  seen_.across_hosts = false;
  EXPECT_EQ(identify().transport, "shared-memory");
  EXPECT_EQ(finding().severity, Severity::info);

  add_port("efa_0", "4: ACTIVE", false);
  EXPECT_THAT(finding().message, HasSubstr("efa_0:1 has no byte counter"));
}

TEST(EagerSearch, FindsAnyLimitThoughHastyTrialsErr) {
  check_property([] {
    const auto sizes = rc::gen::inRange<std::uint64_t>(0, kLargestProbe);
    const std::uint64_t limit = *sizes;
    const auto expected = *rc::gen::arbitrary<bool>() ? std::optional(*sizes) : std::nullopt;
    const unsigned errors = *rc::gen::arbitrary<unsigned>();
    int trials = 0;
    const EagerBounds bounds = search_eager_limit(
        [&](std::uint64_t bytes, bool patient) {
          RC_ASSERT(++trials < 80 && bytes <= kLargestProbe);
          return bytes <= limit && (patient || (errors >> (trials % 32)) % 2 == 0);
        },
        expected);
    RC_ASSERT(bounds.settled && bounds.eager == limit && bounds.waits == limit + 1);
  });
}

TEST(EagerSearch, EndsWithoutALimit) {
  const auto answering = [](std::optional<bool> answer) {
    const EagerBounds bounds =
        search_eager_limit([&](std::uint64_t /*bytes*/, bool /*patient*/) { return answer; }, std::nullopt);
    return std::tuple(bounds.settled, bounds.eager, bounds.waits);
  };
  EXPECT_THAT(answering(true), testing::FieldsAre(true, kLargestProbe, std::nullopt));
  EXPECT_THAT(answering(false), testing::FieldsAre(true, std::nullopt, 0));
  EXPECT_THAT(answering(std::nullopt), testing::FieldsAre(false, std::nullopt, std::nullopt));
}

TEST(ProtocolSwitch, EachLimitMarksTheCurvesOfItsSends) {
  Result result;
  result.circumstances.paths = {{.eager_limits = {{"blocking", 262143}, {"nonblocking", 8255}}}};
  for (const char* const name : {"latency", "bandwidth", "bcast"})
    result.measurements.push_back({.point = {.series = {.benchmark = name}}, .hosts = 1});
  Findings findings;
  find_protocol_switches(result, findings);
  std::vector<std::pair<std::string, std::uint64_t>> marks;
  for (const Finding& finding : findings) {
    const CurveMark mark = finding.mark.value_or(CurveMark{});
    for (const Series& series : mark.series) marks.emplace_back(series.benchmark, mark.bytes);
  }
  EXPECT_THAT(marks,
              testing::ElementsAre(testing::Pair("latency", 262143), testing::Pair("bandwidth", 8255)));
}

}  // namespace fabmark::paths_test
