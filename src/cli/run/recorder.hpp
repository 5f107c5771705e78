#pragma once

#include <mutex>

#include "analysis/findings.hpp"
#include "cli/run/run_options.hpp"
#include "formats/result_file.hpp"
#include "measure/leader.hpp"
#include "measure/link_survey.hpp"
#include "render/text/progress.hpp"

namespace fabmark {

// Rank 0's output: the header, progress, the result file as the run goes, and the tables at its end.
class Recorder {
 public:
  // Writes the first result file. Throws UsageError if it cannot. `links` and `sheet` may be null.
  Recorder(const Leader& leader, const LinkSurvey* links, const Sheet* sheet, const RunOptions& options,
           Watchdog& watchdog, const Findings& already_said);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  void after_visit();
  // Saves and prints the result. A `failure` says why the run ends early.
  ExitStatus finish(const std::optional<FailureOrigin>& failure = std::nullopt);

 private:
  Result result_so_far() const;
  // Ignores write errors, which may be transient; `finish` reports those of the final save.
  void save_checkpoint() const;

  const Leader& leader_;
  const LinkSurvey* links_;
  const Sheet* sheet_;
  Format format_;
  Watchdog& watchdog_;
  ResultFile file_;
  Progress progress_;
  Findings early_findings_;
  Nanoseconds next_save_;
  std::mutex mutex_;  // the watchdog's thread saves and finishes too
  std::optional<ExitStatus> finished_;
};

}  // namespace fabmark
