#include "comm/control_variables.hpp"

#include <fmt/format.h>
#include <mpi.h>

namespace fabmark {
namespace {

// Open MPI 4 makes the level that a tool asks for the whole library's.
int thread_level() {
  int has_begun = 0;
  int level = MPI_THREAD_SINGLE;
  MPI_Initialized(&has_begun);
  if (has_begun != 0) MPI_Query_thread(&level);
  return level;
}

}  // namespace

// There is no MPI_T_finalize: in MPICH 4.0 it frees the variables for good, so that after another
// MPI_T_init_thread lookups find nothing and MPI_T_cvar_get_num crashes.
ControlVariables::ControlVariables() {
  static const bool is_initialized = [] {
    int provided = 0;
    return MPI_T_init_thread(thread_level(), &provided) == MPI_SUCCESS;
  }();
  started_ = is_initialized;
}

std::optional<std::variant<long long, std::string>> ControlVariables::read_value(
    const std::string& name) const {
  int index = 0;
  if (!started_ || MPI_T_cvar_get_index(name.c_str(), &index) != MPI_SUCCESS) return std::nullopt;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_T_enum choices = MPI_T_ENUM_NULL;
  int no_text = 0;
  int ignored = 0;
  if (MPI_T_cvar_get_info(index, nullptr, &no_text, &ignored, &type, &choices, nullptr, &no_text, &ignored,
                          &ignored) != MPI_SUCCESS ||
      type == MPI_DOUBLE) {
    return std::nullopt;
  }
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  int count = 0;
  if (MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) != MPI_SUCCESS) return std::nullopt;
  std::optional<std::variant<long long, std::string>> value;
  if (type == MPI_CHAR) {
    std::string text(count + 1, '\0');
    if (MPI_T_cvar_read(handle, text.data()) == MPI_SUCCESS) value = text.substr(0, text.find('\0'));
  } else if (long long integer = 0; count == 1 && MPI_T_cvar_read(handle, &integer) == MPI_SUCCESS) {
    // On a little-endian machine a narrower value fills the low bytes.
    value = type == MPI_INT ? static_cast<int>(integer) : integer;
  }
  MPI_T_cvar_handle_free(&handle);
  return value;
}

std::optional<long long> ControlVariables::number(const std::string& name) const {
  const auto value = read_value(name);
  if (!value || !std::holds_alternative<long long>(*value)) return std::nullopt;
  return std::get<long long>(*value);
}

std::optional<std::string> ControlVariables::read_text(const std::string& name) const {
  const auto value = read_value(name);
  if (!value) return std::nullopt;
  return std::visit([](const auto& alternative) { return fmt::to_string(alternative); }, *value);
}

bool ControlVariables::is_unknown(const std::string& name) const {
  int count = 0;
  int index = 0;
  return started_ && MPI_T_cvar_get_num(&count) == MPI_SUCCESS && count > 0 &&
         MPI_T_cvar_get_index(name.c_str(), &index) != MPI_SUCCESS;
}

}  // namespace fabmark
