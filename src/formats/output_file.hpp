#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fabmark {

// A file that readers see whole or not at all. Failures throw UsageError.
class OutputFile {
 public:
  // Checks that `path` can be written, and leaves what is there alone.
  explicit OutputFile(const std::filesystem::path& path);

  // Creates STEM.EXTENSION with `text` in it, or STEM-2.EXTENSION and so on where that name is taken.
  static OutputFile create_new(const std::string& stem, std::string_view extension, std::string_view text);

  void replace(std::string_view text) const;
  const std::string& name() const { return name_; }

 private:
  std::filesystem::path write_draft(std::string_view text) const;

  std::string name_;
  std::filesystem::path target_;  // with links resolved, so that a link is written through and not replaced
};

}  // namespace fabmark
