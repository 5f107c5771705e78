#pragma once

#include <netinet/in.h>

#include <set>
#include <string>
#include <vector>

namespace fabmark {

// Returns the IPv4 addresses of this host's running interfaces, without loopback.
std::vector<in_addr_t> get_host_addresses();

// Returns the names of the interfaces that have an address and a carrier ("eth0"), and of the active RDMA
// ports ("mlx5_0:1").
std::set<std::string> get_active_network_links();

}  // namespace fabmark
