#pragma once

#include <map>
#include <optional>
#include <string>

// Open MPI's control variables, read after MPI_Init from the registry that backs its MPI_T interface.
//
// MPI_T itself does not tell a default from a value that was set. In Open MPI 4, MPI_T_init_thread also loads
// every component, which takes 200 ms after MPI_Init; called before MPI_Init, it leaves variables of unloaded
// components, on which MPI_T_cvar_read crashes.
namespace fabmark {

// The value of the variable `name`, as ompi_info prints it. Empty if no loaded component has that variable.
std::optional<std::string> read_mca_variable(const std::string& name);

// The variables that the environment, the command line or a parameter file has set, by their primary names.
// Empty if the library does not export its registry.
std::optional<std::map<std::string, std::string>> read_non_default_mca_variables();

// Whether `value`, from read_mca_variable, is a true Boolean.
inline bool is_mca_true(const std::optional<std::string>& value) { return value == "true" || value == "1"; }

}  // namespace fabmark
