#pragma once

#include <optional>

#include "formats/output_file.hpp"
#include "model/result.hpp"

namespace fabmark {

// What to do if the output path already holds a result.
enum class ExistingResultPolicy {
  replace_when_complete,  // save to STEM.incomplete.EXT until the new result is complete
  keep,                   // save to STEM-2.EXT, STEM-3.EXT and so on
};

// The result file of a run in progress. All functions throw UsageError on failure.
class ResultFile {
 public:
  // Saves `initial_result`. Without a `path`, it creates STEM.json for `default_stem`.
  ResultFile(const std::optional<std::string>& path, const std::string& default_stem,
             ExistingResultPolicy policy, const Result& initial_result);

  // Checks that `path` is writable and that it is absent, empty, /dev/null or a result file.
  static void check_path(const std::string& path);

  void save_checkpoint(const Result& result) const;
  // Saves the run's last result, which replaces an earlier run's only if it is complete.
  void save_final(const Result& result);

  // The path of the latest save.
  const std::string& name() const { return file_->name(); }
  // The output path if it still holds an earlier run's result that this run was to replace, or else empty.
  std::string get_preserved_path() const { return preserved_file_ ? preserved_file_->name() : ""; }

 private:
  std::optional<OutputFile> file_;
  std::optional<OutputFile> preserved_file_;
};

}  // namespace fabmark
