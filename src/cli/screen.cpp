#include "cli/screen.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "model/text.hpp"
#include "system/launcher.hpp"

namespace fabmark {

Screen Screen::of_output() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  Screen screen;
  winsize window{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) screen.columns = window.ws_col;
  if (const int asked = to_number<int>(variable("COLUMNS")).value_or(0); asked > 0) screen.columns = asked;
  // Open MPI gives every rank a terminal, wherever its own output goes.
  const bool launched = !Launch::from_environment().launcher.empty();
  screen.is_terminal = isatty(STDOUT_FILENO) != 0 && (!launched || messages_reach_terminal());
  screen.colour = screen.is_terminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  return screen;
}

}  // namespace fabmark
