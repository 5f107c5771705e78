#include "cli/run/recorder.hpp"

#include <algorithm>

#include "cli/screen.hpp"
#include "formats/csv.hpp"
#include "formats/result_json.hpp"
#include "model/failure.hpp"
#include "render/letters.hpp"
#include "render/text/findings_text.hpp"
#include "render/text/link_text.hpp"
#include "render/text/result_text.hpp"
#include "system/launcher.hpp"
#include "system/local_time.hpp"

namespace fabmark {
namespace {

constexpr Nanoseconds kShortestSaveGap = 300 * kMillisecond;

Findings without(Findings findings, const Findings& said) {
  std::erase_if(findings, [&](const Finding& finding) {
    return std::ranges::contains(said, finding.message, &Finding::message);
  });
  return findings;
}

// What was said before measuring is only pointed to, so that each message stands once in a log.
std::string closing_words(const Findings& all, const Findings& early) {
  Findings findings = without(all, early);
  Findings reminders = early;
  for (Finding& finding : reminders) finding.message = "See the top of this output.";
  findings.insert(findings.begin(), reminders.begin(), reminders.end());
  return findings.empty() ? "" : "\n" + render_findings(findings, Screen::of_output().prose_columns());
}

}  // namespace

Recorder::Recorder(const Leader& leader, const LinkSurvey* links, const Sheet* sheet,
                   const RunOptions& options, Watchdog& watchdog, const Findings& already_said)
    : leader_(leader),
      links_(links),
      sheet_(sheet),
      format_(options.format),
      watchdog_(watchdog),
      // A script calls many drop-in programs with one FABMARK_OUTPUT.
      file_(options.output, "fabmark-" + time_stamp(),
            sheet != nullptr ? ExistingResultPolicy::keep : ExistingResultPolicy::replace_when_complete,
            leader.result()),
      progress_(messages_reach_terminal()),
      next_save_(now() + kShortestSaveGap) {
  const Result blank = leader.result();
  early_findings_ = find_all(blank);
  std::erase_if(early_findings_, [](const Finding& finding) { return finding.severity == Severity::info; });
  fmt::print(stderr, "{}", render_warnings(without(early_findings_, already_said)));
  if (sheet_ != nullptr) {
    for (const std::string& note : blank.notes) fmt::print(stderr, "note: {}\n", printable(note));
    fmt::print(stderr, "{}", render_omissions(blank));
  } else if (format_ == Format::table) {
    print_output(render_header(blank));
  } else {
    fmt::print(stderr, "{}", render_header(blank));
  }
  watchdog.set_rescue({.save =
                           [this] {
                             const std::scoped_lock lock(mutex_);
                             if (!finished_) save_checkpoint();
                           },
                       .report = [this](const FailureOrigin& failure) { finish(failure); }});
}

Recorder::~Recorder() { watchdog_.set_rescue({}); }

void Recorder::after_visit() {
  const std::scoped_lock lock(mutex_);
  if (finished_) return;
  const std::optional<double> links_done = links_ != nullptr ? links_->share_done() : std::nullopt;
  if (progress_.is_due() && links_done) {
    progress_.show(*links_done, kLinksName);
  } else if (progress_.is_due() && sheet_ == nullptr) {
    const Leader::Standing standing = leader_.standing();
    progress_.show(standing.share_done, fmt::format("{} of {} points sure", standing.sure, standing.points));
  }
  if (const Nanoseconds start = now(); start > next_save_) {
    save_checkpoint();
    next_save_ = now() + std::max(kShortestSaveGap, 50 * (now() - start));
  }
}

ExitStatus Recorder::finish(const std::optional<FailureOrigin>& failure) {
  const std::scoped_lock lock(mutex_);
  if (finished_) {
    if (failure) fmt::print(stderr, "error: {}\n", printable(failure->message));
    return *finished_;
  }
  Result result = result_so_far();
  if (failure) {
    result.complete = false;
    add_failure(result, *failure);
    // Only the first errors are printed, and this one ended the run.
    std::ranges::rotate(result.errors, result.errors.end() - 1);
  }
  std::vector<std::string> write_errors;
  try {
    file_.save_final(result);
  } catch (const UsageError& error) {
    write_errors.emplace_back(error.what());
  }
  const bool saved = write_errors.empty();

  progress_.clear();
  try {
    const NamedResult named{file_.name(), result};
    // A launcher may hand a rank a terminal although the output goes to a file, so there is no colour.
    const int columns = Screen::of_output().columns;
    const std::string output = sheet_ != nullptr ? sheet_->filled_in(result)
                               : format_ == Format::table
                                   ? render_tables(result) + render_link_maps(result, columns, false)
                               : format_ == Format::csv ? to_csv({&named, 1})
                                                        : to_json_text(result);
    print_output(output);
    wait_for_output_forwarding(output.size());
  } catch (const UsageError& error) {
    write_errors.emplace_back(error.what());
  }
  const Findings findings = find_all(result);
  fmt::print(stderr, "{}{}", closing_words(findings, early_findings_), render_errors(result));
  for (const std::string& error : write_errors) fmt::print(stderr, "error: {}\n", printable(error));
  if (saved && file_.name() != "/dev/null") fmt::print(stderr, "Saved {}\n", printable(file_.name()));
  if (const std::string path = file_.get_preserved_path(); !path.empty())
    fmt::print(stderr, "{} is unchanged and holds the result of an earlier run\n", printable(path));
  finished_ =
      is_bad_news(result, findings) || !write_errors.empty() ? ExitStatus::bad_news : ExitStatus::fine;
  return *finished_;
}

Result Recorder::result_so_far() const {
  Result result = leader_.result();
  if (links_ != nullptr) links_->add_to(result);
  return result;
}

void Recorder::save_checkpoint() const {
  try {
    file_.save_checkpoint(result_so_far());
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace fabmark
