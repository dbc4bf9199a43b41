#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/io/system_file.hpp"
#include "hornbeam/io/text.hpp"

/// The one way to write a whole file.
namespace hornbeam::detail {

inline constexpr std::string_view partial_suffix = ".partial";

using PathList = std::vector<std::filesystem::path>;

/// The regular file, present or to come, that a name leads to through any symbolic links. Empty for
/// a pipe, a device, or a descriptor such as /dev/stdout: those cannot be renamed over.
inline std::optional<std::filesystem::path> file_behind(std::filesystem::path path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::is_other(path, error)) return std::nullopt;
  for (int links = 0; links < 40; ++links) {
    const std::string folder = path_text(fs::canonical(path.parent_path(), error));
    if (folder == "/dev/fd" || (folder.starts_with("/proc/") && folder.ends_with("/fd"))) {
      return std::nullopt;
    }
    if (!fs::is_symlink(path, error)) return path;
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  throw_not_written(path_text(path), ELOOP);
}

/// Also under other names, and where neither exists yet.
inline bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::is_regular_file(a, error) && fs::equivalent(a, b, error)) return true;
  const auto first = file_behind(a);
  const auto second = file_behind(b);
  if (a.empty() || b.empty() || !first || !second) return false;
  const auto folder = [](const fs::path& file) { return fs::absolute(file).parent_path(); };
  return first->filename() == second->filename() &&
         fs::equivalent(folder(*first), folder(*second), error);
}

inline void refuse_unfit_output(const std::filesystem::path& path, const PathList& inputs) {
  const std::string name = path_text(path);
  std::error_code error;
  if (path.empty()) throw Error("the name of the file to write is empty");
  if (!path.has_filename() || std::filesystem::is_directory(path, error))
    throw_not_written(name, EISDIR);
  for (const std::filesystem::path& input : inputs) {
    if (!same_file(path, input)) continue;
    throw Error(name + ": is also read, or written, as " + path_text(input) +
                ". Name another file.");
  }
  if (os::may_write(path) != 0 && errno != ENOENT) throw_not_written(name);
}

/// Writes under a name of its own; `commit` syncs and renames. A reader on any machine, also after
/// a crash or beside another writer, finds the old file or one whole new one, with the old mode.
/// What is not a regular file is written straight through.
class OutputFile {
 public:
  /// Refuses to replace one of the `inputs`.
  explicit OutputFile(const std::filesystem::path& path, const PathList& inputs = {})
      : name_(path_text(path)) {
    refuse_unfit_output(path, inputs);
    target_ = file_behind(path);
    if (!target_) {
      file_.emplace(path, OpenMode::append, name_);
      return;
    }
    std::error_code error;
    const bool replaces = std::filesystem::exists(*target_, error);
    partial_ = partial_name(*target_);
    file_.emplace(partial_, replaces ? OpenMode::create_private : OpenMode::create, name_);
    if (replaces) file_->take_access_from(*target_);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    file_.reset();
    std::error_code ignored;
    if (!partial_.empty()) std::filesystem::remove(partial_, ignored);
  }

  OutputFile& operator<<(std::string_view bytes) {
    file_->write(bytes);
    return *this;
  }

  void commit() {
    if (target_) file_->sync();
    file_->close();
    if (!target_) return;
    std::error_code error;
    std::filesystem::rename(partial_, *target_, error);
    if (error) throw Error(name_ + ": cannot be written: " + error.message());
    partial_.clear();
    os::sync_folder(target_->parent_path());
  }

 private:
  static std::filesystem::path partial_name(const std::filesystem::path& target) {
    std::random_device random;
    const std::string name = path_text(target.filename());
    const std::string number = std::to_string(std::uint64_t{random()} << 32 | random());
    // A name may have 255 bytes at most.
    const std::string start = name.size() > 200 ? "" : name;
    return target.parent_path() / to_path(start + '.' + number + std::string(partial_suffix));
  }

  std::string name_;
  std::optional<std::filesystem::path> target_;
  std::filesystem::path partial_;
  std::optional<SystemFile> file_;
};

/// Throws now what writing the file would throw after the work. A pipe is not opened, since its
/// reader would take that for the whole output.
inline void check_output(const std::filesystem::path& path, const PathList& inputs = {}) {
  refuse_unfit_output(path, inputs);
  if (file_behind(path)) const OutputFile trial(path);
}

inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file << bytes;
  file.commit();
}

}  // namespace hornbeam::detail
