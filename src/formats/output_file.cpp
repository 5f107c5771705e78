#include "formats/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>

#include "model/error.hpp"

namespace fabmark {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path) : name_(path.string()) {
  if (name_.empty()) throw UsageError("the name of the output file is empty");
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw UsageError("cannot write {}: {}", name_, error.message());
  if (target_ == "/dev/null") return;

  if (!fs::is_directory(target_.parent_path())) {
    throw UsageError("cannot write {}: the folder {} does not exist", name_, target_.parent_path().string());
  }
  if (fs::exists(target_)) {
    if (!fs::is_regular_file(target_)) throw UsageError("cannot write {}: it is a folder or a device", name_);
    if (access(target_.c_str(), W_OK) != 0)
      throw UsageError("cannot write {}: {}", name_, std::strerror(errno));
  }
  fs::remove(write_draft(""));
}

OutputFile OutputFile::create_new(const std::string& stem, std::string_view extension,
                                  std::string_view text) {
  for (int attempt = 1;; ++attempt) {
    const std::string name =
        fmt::format("{}{}{}", stem, attempt == 1 ? "" : fmt::format("-{}", attempt), extension);
    // Creating it exclusively settles a race between jobs that start in the same second.
    if (std::FILE* claimed = std::fopen(name.c_str(), "wx")) {
      std::fclose(claimed);
      try {
        OutputFile file(name);
        file.replace(text);
        return file;
      } catch (const UsageError&) {
        fs::remove(name);
        throw;
      }
    }
    if (errno != EEXIST)
      throw UsageError("cannot write {}: {}; name a file with -o", name, std::strerror(errno));
  }
}

void OutputFile::replace(std::string_view text) const {
  if (target_ == "/dev/null") return;
  const fs::path draft = write_draft(text);
  std::error_code error;
  if (const fs::file_status old = fs::status(target_, error); fs::exists(old)) {
    fs::permissions(draft, old.permissions(), error);
  }
  fs::rename(draft, target_, error);
  if (!error) return;
  fs::remove(draft);
  throw UsageError("cannot write {}: {}", name_, error.message());
}

fs::path OutputFile::write_draft(std::string_view text) const {
  fs::path draft = target_.parent_path() / fmt::format(".fabmark-{:08x}.tmp", std::random_device{}());
  std::FILE* file = std::fopen(draft.c_str(), "wx");
  if (file == nullptr) throw UsageError("cannot write {}: {}", name_, std::strerror(errno));
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) == 0 && written) return draft;
  const int cause = errno;
  fs::remove(draft);
  throw UsageError("cannot write {}: {}", name_, std::strerror(cause));
}

}  // namespace fabmark
