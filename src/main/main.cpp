#include <filesystem>

#include "cli/dispatch.hpp"
#include "cli/stand_in/stand_in.hpp"

int main(int argc, char** argv) {
  using namespace fabmark;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (stands_in(argv[0])) return exit_status_of([&] { return run_stand_in({{argv[0]}, arguments}); });
  return dispatch({{std::filesystem::read_symlink("/proc/self/exe")}, arguments}, {define_run, define_list});
}
