#include "model/library.hpp"

#include <algorithm>
#include <charconv>

#include "model/text.hpp"

namespace fabmark {

Library Library::named(std::string_view version_text) {
  const std::string text = lower_case(version_text);
  Library library{text.contains("open mpi")  ? Family::open_mpi
                  : text.contains("mvapich") ? Family::mvapich
                  : text.contains("intel")   ? Family::intel_mpi
                  : text.contains("mpich")   ? Family::mpich
                                             : Family::unknown};
  // The 2 of MVAPICH2 is part of its name.
  constexpr std::string_view kMvapich2 = "mvapich2";
  const std::size_t name_end = text.starts_with(kMvapich2) ? kMvapich2.size() : 0;
  const char* const end = text.data() + text.size();
  const char* cursor = text.data() + std::min(text.find_first_of("0123456789", name_end), text.size());
  for (int* const part : {&library.major, &library.minor, &library.patch}) {
    cursor = std::from_chars(cursor, end, *part).ptr;
    if (cursor == end || *cursor != '.') break;
    ++cursor;
  }
  return library;
}

}  // namespace fabmark
