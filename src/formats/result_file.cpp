#include "formats/result_file.hpp"

#include <fstream>

#include "formats/input.hpp"
#include "formats/result_json.hpp"
#include "model/error.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

bool is_nonempty_file(const std::string& path) {
  std::error_code error;
  return std::filesystem::file_size(path, error) > 0 && !error;
}

bool is_result_file(const std::string& path) {
  // A large file of another format is rejected without reading it.
  if (char first = 0; !(std::ifstream(path) >> first) || (first != '{' && first != '[')) return false;
  try {
    return !results_from_json_text(read_text_file(path, 512 * kMiB)).empty();
  } catch (const UsageError&) {
    return false;
  }
}

}  // namespace

ResultFile::ResultFile(const std::optional<std::string>& path, const std::string& default_stem,
                       ExistingResultPolicy policy, const Result& initial_result) {
  const std::string text = to_json_text(initial_result);
  if (!path) {
    file_ = OutputFile::create_new(default_stem, ".json", text);
    return;
  }
  check_path(*path);
  const std::string extension = std::filesystem::path(*path).extension();
  const std::string stem = path->substr(0, path->size() - extension.size());
  const bool keeps_existing = policy == ExistingResultPolicy::keep;
  std::error_code error;
  if (!std::filesystem::exists(std::filesystem::symlink_status(*path, error))) {
    // Exclusive creation keeps the results of jobs that start at the same time apart.
    file_ = keeps_existing ? OutputFile::create_new(stem, extension, text) : OutputFile(*path);
  } else if (!is_nonempty_file(*path)) {
    file_.emplace(*path);
  } else if (keeps_existing) {
    file_ = OutputFile::create_new(stem, extension, text);
  } else {
    preserved_file_.emplace(*path);
    file_ = OutputFile::create_new(stem + ".incomplete", extension, text);
  }
  file_->replace(text);
}

void ResultFile::check_path(const std::string& path) {
  const OutputFile writable(path);
  if (is_nonempty_file(path) && !is_result_file(path)) {
    throw UsageError("cannot write {}: it exists and is not a fabmark result; remove it or name another file",
                     path);
  }
}

void ResultFile::save_checkpoint(const Result& result) const { file_->replace(to_json_text(result)); }

void ResultFile::save_final(const Result& result) {
  const std::string text = to_json_text(result);
  if (!preserved_file_ || !result.complete) {
    file_->replace(text);
    return;
  }
  try {
    preserved_file_->replace(text);
  } catch (const UsageError& error) {
    file_->replace(text);
    throw UsageError("{}; the result is in {}", error.what(), name());
  }
  std::error_code ignored;
  std::filesystem::remove(name(), ignored);
  file_ = std::exchange(preserved_file_, std::nullopt);
}

}  // namespace fabmark
