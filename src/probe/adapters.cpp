#include "probe/adapters.hpp"

#include <net/if_arp.h>

#include <algorithm>
#include <fstream>

namespace fabmark {
namespace {

using Folder = std::filesystem::path;

template <class Value>
std::optional<Value> first_word_in(const Folder& file) {
  Value value{};
  return std::ifstream(file) >> value ? std::optional(value) : std::nullopt;
}

std::vector<Folder> entries_of(const Folder& folder) {
  std::error_code absent;
  std::vector<Folder> entries(std::filesystem::directory_iterator(folder, absent), {});
  std::ranges::sort(entries);
  return entries;
}

// A veth, a bridge or software RDMA has no device behind it, and states a speed that means nothing.
std::optional<double> rating(const Folder& adapter, std::optional<double> speed, double megabits_a_unit) {
  std::error_code unreadable;
  if (!speed || *speed <= 0 || !std::filesystem::exists(adapter / "device", unreadable)) return std::nullopt;
  return *speed * megabits_a_unit / 8;
}

}  // namespace

std::vector<RdmaPort> active_rdma_ports(const Folder& sysfs) {
  constexpr int kActive = 4;  // "4: ACTIVE"
  constexpr std::uint64_t kBytesACount = 4;
  std::vector<RdmaPort> ports;
  for (const Folder& adapter : entries_of(sysfs / "class/infiniband")) {
    for (const Folder& port : entries_of(adapter / "ports")) {
      if (first_word_in<int>(port / "state") != kActive) continue;
      const auto count = first_word_in<std::uint64_t>(port / "counters/port_rcv_data");
      ports.push_back({.name = adapter.filename().string() + ":" + port.filename().string(),
                       .link_layer = first_word_in<std::string>(port / "link_layer").value_or(""),
                       .rated_mb_s = rating(adapter, first_word_in<double>(port / "rate"), 1000),
                       .received_bytes = count ? std::optional(*count * kBytesACount) : std::nullopt});
    }
  }
  return ports;
}

Interface interface_named(const Folder& sysfs, const std::string& name) {
  const Folder adapter = sysfs / "class/net" / name;
  return {.is_infiniband = first_word_in<int>(adapter / "type") == ARPHRD_INFINIBAND,
          .rated_mb_s = rating(adapter, first_word_in<double>(adapter / "speed"), 1)};
}

}  // namespace fabmark
