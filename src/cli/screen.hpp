#pragma once

#include <climits>

namespace fabmark {

// What standard output can show.
struct Screen {
  int columns = 100;  // for a file or a pipe
  bool colour = false;
  bool is_terminal = false;

  // Sentences stay whole in a log, for grep.
  int prose_columns() const { return is_terminal ? columns : INT_MAX; }

  // Honours COLUMNS, NO_COLOR and TERM=dumb.
  static Screen of_output();
};

}  // namespace fabmark
