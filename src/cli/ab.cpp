#include <unistd.h>

#include <algorithm>
#include <memory>
#include <random>

#include "analysis/compare/outcome.hpp"
#include "analysis/compare/stopping.hpp"
#include "cli/comparing.hpp"
#include "cli/trial.hpp"
#include "model/quantities.hpp"
#include "model/secrets.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "render/letters.hpp"
#include "render/text/progress.hpp"
#include "system/local_time.hpp"

namespace fabmark {
namespace {

struct AbOptions : ComparingOptions {
  std::array<std::string, 2> commands;
  double max_time_s = 300;
  std::optional<std::string> folder;
};

std::filesystem::path make_folder(const std::optional<std::string>& chosen) {
  const std::string stem = chosen.value_or("fabmark-ab-" + time_stamp());
  for (int attempt = 1;; ++attempt) {
    std::string name = attempt == 1 ? stem : fmt::format("{}-{}", stem, attempt);
    std::error_code error;
    const bool made = std::filesystem::create_directory(name, error);
    if (error) throw UsageError("cannot make the folder {}: {}", name, error.message());
    if (made || (chosen && std::filesystem::is_empty(name))) return name;
    if (chosen) throw UsageError("the folder {} is not empty", name);
  }
}

class Experiment {
 public:
  explicit Experiment(const AbOptions& options)
      : options_(options), figure_(options.open_figure({})), folder_(make_folder(options.folder)) {}

  // Returns once the cells are settled, or another pair would not fit. Throws TrialFailure.
  void run() {
    const auto start = std::chrono::steady_clock::now();
    progress_.show(0, "first pair");
    while (true) {
      run_pair();
      const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      const double each = elapsed / pairs();
      const int needed = pairs_needed(*comparison_, pairs());
      out_of_time_ = needed > pairs() && elapsed + each > options_.max_time_s;
      if (needed == pairs() || out_of_time_) return;
      const double left = std::min((needed - pairs()) * each, options_.max_time_s - elapsed);
      const auto unsure = std::ranges::count(comparison_->cells, Verdict::unsure, &Cell::verdict);
      if (progress_.is_due()) {
        progress_.show(elapsed / (elapsed + left),
                       fmt::format("{}, {} of {} points unsure, about {:.0f} s left",
                                   counted(pairs(), "pair"), unsure, comparison_->cells.size(), left));
      }
    }
  }

  ExitStatus finish(const std::optional<TrialFailure>& failure) {
    progress_.clear();
    if (failure) fmt::print(stderr, "fabmark: {}", failure->message);
    if (!comparison_) return failure ? failure->status : ExitStatus::bad_news;
    if (out_of_time_)
      comparison_->caveats.push_back(fmt::format(
          "The --max-time of {:g} s was spent before all points were decided.", options_.max_time_s));
    if (failure) {
      comparison_->caveats.emplace_back(
          "The experiment ended early, in a launch that is not part of this comparison.");
      comparison_->has_failed_launch = true;
      decide_outcome(*comparison_, Design::paired);
    }
    const ExitStatus status = present(*comparison_, sides_, options_.format, figure_);
    fmt::print(stderr, "Kept {} of launches in {}\n", counted(pairs(), "pair"), printable(folder_.string()));
    return status;
  }

 private:
  int pairs() const { return static_cast<int>(sides_[0].launches.size()); }

  void run_pair() {
    constexpr double kLeastTimeout = 120;
    std::array<Contender, 2> pair;
    const std::size_t first = random_() % 2;
    for (const std::size_t side : {first, 1 - first}) {
      const auto stem = folder_ / fmt::format("{}-{:04}", "ab"[side], pairs() + 1);
      pair[side] = {redact_command(options_.commands[side]),
                    {run_trial(options_.commands[side], stem, pairs() + 1,
                               std::max(options_.max_time_s, kLeastTimeout))}};
      if (const auto& between = options_.between)
        pair[side] =
            between->take(std::move(pair[side]), side == 0 ? between->old_value : between->new_value);
    }
    for (const std::size_t side : {0, 1}) {
      sides_[side].label = pair[side].label;
      sides_[side].launches.push_back(std::move(pair[side].launches.front()));
    }
    comparison_ = compare(sides_[0], sides_[1], rules_after(pairs(), options_.rules));
  }

  const AbOptions& options_;
  std::optional<FigureOutput> figure_;
  std::filesystem::path folder_;
  std::random_device random_;
  Progress progress_{isatty(STDERR_FILENO) != 0};
  std::array<Contender, 2> sides_;
  std::optional<Comparison> comparison_;
  bool out_of_time_ = false;
};

ExitStatus run_experiment(const AbOptions& options) {
  if (trim(options.commands[0]).empty() || trim(options.commands[1]).empty()) {
    throw UsageError(
        "ab needs two command lines, as in: fabmark ab --a 'old/fabmark run' --b 'new/fabmark run'");
  }
  Experiment experiment(options);
  try {
    experiment.run();
  } catch (const TrialFailure& failure) {
    return experiment.finish(failure);
  }
  return experiment.finish(std::nullopt);
}

}  // namespace

Action define_ab(Options options) {
  using Text = const std::string&;
  const auto chosen = std::make_shared<AbOptions>();
  options.describe(
      "Launch two `fabmark run` command lines in turn, many times, and compare them",
      "  fabmark ab --a 'old/mpirun -n 8 old/fabmark run' --b 'new/mpirun -n 8 new/fabmark run'\n"
      "  fabmark ab --a 'fabmark run pt2pt' --b 'UCX_RNDV_THRESH=32768 fabmark run pt2pt' -o ab.html");
  options.value("--a", "CMD", "The old command line, for the shell",
                [chosen](Text text) { chosen->commands[0] = text; });
  options.value("--b", "CMD", "The new one", [chosen](Text text) { chosen->commands[1] = text; });
  options.value("--max-time", "SECONDS", "Start no pair that would end later than this (5min)",
                [chosen](Text text) { chosen->max_time_s = parse_seconds(text); });
  options.value("--folder", "FOLDER", "Keeps every launch's result and output (a new fabmark-ab-DATE-TIME)",
                [chosen](Text text) { chosen->folder = text; });
  chosen->add_to(options);
  return [chosen] { return run_experiment(*chosen); };
}

}  // namespace fabmark
