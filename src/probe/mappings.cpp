#include "probe/mappings.hpp"

#include <link.h>

#include <fstream>
#include <sstream>

namespace fabmark {

std::vector<std::size_t> shared_segments() {
  std::vector<std::size_t> segments;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (!line.contains(" rw-s ")) continue;
    std::string skipped;
    std::string device;
    std::string inode;
    std::string path;
    std::istringstream(line) >> skipped >> skipped >> skipped >> device >> inode >> path;
    // An adapter's registers and queues are mapped through its device file, or through no file.
    if (!path.starts_with('/') || (path.starts_with("/dev/") && !path.starts_with("/dev/shm/") &&
                                   !path.starts_with("/dev/hugepages/"))) {
      continue;
    }
    segments.push_back(std::hash<std::string>{}(device.append(" ").append(inode)));
  }
  return segments;
}

bool has_loaded(std::string_view piece) {
  const auto matches = [](dl_phdr_info* object, std::size_t /*size*/, void* wanted) {
    return std::string_view(object->dlpi_name).contains(*static_cast<std::string_view*>(wanted)) ? 1 : 0;
  };
  return dl_iterate_phdr(matches, &piece) != 0;
}

}  // namespace fabmark
