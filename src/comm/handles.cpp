#include "comm/handles.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "fabmark/communicator.hpp"
#include "model/text.hpp"

namespace fabmark {

Communicator communicator_of(std::span<const int> world_ranks) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto position = std::ranges::find(world_ranks, rank);
  const bool is_member = position != world_ranks.end();
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, is_member ? world_ranks.front() : MPI_UNDEFINED,
                 static_cast<int>(position - world_ranks.begin()), &comm);
  return is_member ? Communicator(comm) : Communicator();
}

MPI_Datatype mpi_datatype(std::string_view name) {
  static const std::map<std::string_view, MPI_Datatype> types{
      {"byte", MPI_BYTE},       {"int8", MPI_SIGNED_CHAR}, {"int16", MPI_SHORT},  {"int32", MPI_INT},
      {"int64", MPI_LONG_LONG}, {"float", MPI_FLOAT},      {"double", MPI_DOUBLE}};
  return types.at(name);
}

MPI_Op mpi_operator(std::string_view name) {
  static const std::map<std::string_view, MPI_Op> operators{
      {"sum", MPI_SUM},   {"prod", MPI_PROD}, {"min", MPI_MIN},  {"max", MPI_MAX},
      {"band", MPI_BAND}, {"bor", MPI_BOR},   {"bxor", MPI_BXOR}};
  return operators.at(name);
}

Datatype long_run(std::uint64_t count, MPI_Datatype element, std::uint64_t offset) {
  return Datatype(coro::long_run_type(count, element, offset));
}

std::string library_name() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  text.resize(text.find('\0'));

  // Open MPI lists its packaging after a comma. The MPICH family has "Name Version: N" and later "Device: D".
  std::string name;
  std::istringstream first_line(text.substr(0, text.find_first_of(",\n")));
  for (std::string word; first_line >> word;) {
    if (word != "Version:") name += (name.empty() ? "" : " ") + word;
  }
  for (const std::string_view line : split(text, '\n')) {
    constexpr std::string_view kDevice = "Device:";
    if (const auto at = line.find(kDevice); at != std::string_view::npos) {
      name.append(" (").append(trim(line.substr(at + kDevice.size()))).append(")");
    }
  }
  return name;
}

const Library& running_library() {
  static const Library library = Library::named(library_name());
  return library;
}

}  // namespace fabmark
