#pragma once

#include <string>
#include <vector>

namespace fabmark {

struct Layer;

// How this process was started.
struct Invocation {
  std::vector<std::string> program;  // the words that start it again, as a rank
  std::vector<std::string> arguments;
  // What `run` measures unless told otherwise. Of the layers it takes those that can run.
  std::vector<std::string> usual_benchmarks{"standard"};
  std::vector<const Layer*> usual_layers;
};

}  // namespace fabmark
