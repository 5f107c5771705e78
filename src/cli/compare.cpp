#include <memory>

#include "cli/comparing.hpp"
#include "cli/inputs.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

struct CompareOptions : ComparingOptions, TwoSides {
  LogHints hints;
};

ExitStatus compare_files(CompareOptions& options) {
  if (options.new_files.empty() && !options.between) {
    throw UsageError("name the new results after --vs, as in: fabmark compare old.json --vs new.json");
  }
  const bool one_side = options.new_files.empty();
  if (one_side) options.rules.design = Design::same_launch;
  const std::optional<FigureOutput> figure = options.open_figure(options.all());
  std::vector<Contender> sides = one_side ? std::vector(2, read_contender(options.old_files, options.hints))
                                          : options.read(options.hints);
  Contender& old_side = sides[0];
  Contender& new_side = sides[1];
  if (options.between) {
    old_side = options.between->take(std::move(old_side), options.between->old_value);
    new_side = options.between->take(std::move(new_side), options.between->new_value);
  }
  return present(compare(old_side, new_side, options.rules), sides, options.format, figure);
}

}  // namespace

Action define_compare(Options options) {
  const auto chosen = std::make_shared<CompareOptions>();
  options.describe("Say what got slower or faster, and exit 1 on a regression or 2 if inconclusive",
                   "  fabmark compare before.json --vs after.json\n"
                   "  fabmark compare old-*.log --vs new-*.log -o map.svg    several files are repeats\n"
                   "  fabmark compare gpu.json --between layer=mpi,mpi-staged");
  options.words("OLD", "Result files, or logs of OMB, IMB, nccl-tests or ucx_perftest", chosen->old_files,
                true);
  options.words("--vs", "The new results", chosen->new_files, false);
  chosen->add_to(options);
  options.flag("--paired", "The files are pairs in the order given, as fabmark ab keeps them",
               [chosen] { chosen->rules.design = Design::paired; });
  add_log_hints(options, chosen->hints);
  return [chosen] { return compare_files(*chosen); };
}

}  // namespace fabmark
