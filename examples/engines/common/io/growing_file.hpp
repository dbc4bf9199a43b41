#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "engines/common/io/files.hpp"

namespace hornbeam::tools {

/// A file that is written a record at a time, and that no other process may write meanwhile.
class GrowingFile {
 public:
  /// Refuses to be one of the `inputs`.
  explicit GrowingFile(const std::filesystem::path& path, const PathList& inputs = {})
      : path_(checked(path, inputs)),
        is_regular_(file_behind(path).has_value()),
        file_(path, is_regular_ ? OpenMode::append_alone : OpenMode::append, name()) {
    if (is_regular_) hornbeam::detail::os::sync_folder(path.parent_path());
  }

  [[nodiscard]] std::string name() const { return path_text(path_); }
  /// Empty for a pipe or a device.
  [[nodiscard]] std::string content() const { return is_regular_ ? read_file(path_, 4096) : ""; }
  void cut_to(std::size_t bytes) { file_.truncate(bytes); }

  /// Returns when the text is on the disk.
  void append(std::string_view text) {
    file_.write(text);
    is_regular_ ? file_.sync() : file_.flush();
  }

 private:
  using OpenMode = hornbeam::detail::OpenMode;

  static std::filesystem::path checked(const std::filesystem::path& path, const PathList& inputs) {
    hornbeam::detail::refuse_unfit_output(path, inputs);
    return path;
  }

  std::filesystem::path path_;
  bool is_regular_;
  hornbeam::detail::SystemFile file_;
};

}  // namespace hornbeam::tools
