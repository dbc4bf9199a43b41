#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#ifdef _WIN32
#include <io.h>
#include <share.h>
#else
#include <sys/file.h>
#include <unistd.h>
#endif

#include "hornbeam/core/error.hpp"

/// The calls for writing a file that the standard library lacks, on POSIX and on Windows.
namespace hornbeam::detail {

[[noreturn]] inline void throw_not_written(const std::string& name, int cause = errno) {
  throw Error(name + ": cannot be written: " + std::generic_category().message(cause));
}

enum class OpenMode {
  create,          ///< Fails if the name is taken.
  create_private,  ///< The same, and only its owner may read it.
  append,
  append_alone,  ///< Fails while another process has it open in this way.
};

namespace os {

inline constexpr int in_use = -2;

// Each returns what its POSIX namesake does.
#ifdef _WIN32
inline int open(const std::filesystem::path& path, OpenMode how) {
  const bool appends = how == OpenMode::append || how == OpenMode::append_alone;
  const int flags =
      _O_WRONLY | _O_CREAT | _O_BINARY | _O_NOINHERIT | (appends ? _O_APPEND : _O_EXCL);
  const int sharing = how == OpenMode::append_alone ? _SH_DENYWR : _SH_DENYNO;
  const int file = _wsopen(path.c_str(), flags, sharing, _S_IREAD | _S_IWRITE);
  constexpr unsigned long sharing_violation = 32;
  return file < 0 && _doserrno == sharing_violation ? in_use : file;
}
inline int sync(int file) { return _commit(file); }
inline int truncate(int file, std::uint64_t bytes) {
  return _chsize_s(file, static_cast<std::int64_t>(bytes));
}
inline int may_write(const std::filesystem::path& path) { return _waccess(path.c_str(), 2); }
inline void take_access_from(const std::filesystem::path& /*old*/, int /*file*/) {}
inline void sync_folder(const std::filesystem::path& /*folder*/) {}
#else
inline int open(const std::filesystem::path& path, OpenMode how) {
  const bool appends = how == OpenMode::append || how == OpenMode::append_alone;
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (appends ? O_APPEND : O_EXCL);
  const int file = ::open(path.c_str(), flags, how == OpenMode::create_private ? 0600 : 0666);
  if (file < 0 || how != OpenMode::append_alone) return file;
  // Where the file system has no locks, the work goes on without.
  if (::flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return file;
  ::close(file);
  return in_use;
}
inline int sync(int file) { return ::fsync(file); }
inline int truncate(int file, std::uint64_t bytes) {
  return ::ftruncate(file, static_cast<off_t>(bytes));
}
inline int may_write(const std::filesystem::path& path) { return ::access(path.c_str(), W_OK); }

/// The owner, the group and the mode, as far as this user may set them.
inline void take_access_from(const std::filesystem::path& old, int file) {
  struct stat status{};
  if (::stat(old.c_str(), &status) != 0) return;
  const bool same_group = ::fchown(file, status.st_uid, status.st_gid) == 0 ||
                          ::fchown(file, static_cast<uid_t>(-1), status.st_gid) == 0;
  ::fchmod(file, status.st_mode & (same_group ? 0777 : 0707));
}

/// Makes a rename survive a power cut, where the file system needs and allows that.
inline void sync_folder(const std::filesystem::path& folder) {
  const int handle = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (handle < 0) return;
  ::fsync(handle);
  ::close(handle);
}
#endif

}  // namespace os

/// An open file. Every failure throws an `Error` under the name that the user knows it by.
class SystemFile {
 public:
  SystemFile(const std::filesystem::path& path, OpenMode how, std::string name)
      : name_(std::move(name)), handle_(os::open(path, how)) {
    if (handle_ == os::in_use) throw Error(name_ + ": another program is already writing to it");
    check(handle_ >= 0);
    stream_.reset(fdopen(handle_, "ab"));
    check(stream_ != nullptr);
  }

  void write(std::string_view bytes) {
    check(bytes.empty() ||
          std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
  }
  void flush() { check(std::fflush(stream_.get()) == 0); }
  /// Returns when all that was written is on the disk. For a regular file only.
  void sync() {
    flush();
    check(os::sync(handle_) == 0);
  }
  void truncate(std::uint64_t bytes) { check(os::truncate(handle_, bytes) == 0); }
  void take_access_from(const std::filesystem::path& old) const {
    os::take_access_from(old, handle_);
  }
  /// NFS may report a full disk only now.
  void close() { check(std::fclose(stream_.release()) == 0); }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void check(bool succeeded) const {
    if (!succeeded) throw_not_written(name_);
  }

  std::string name_;
  int handle_;
  std::unique_ptr<std::FILE, Close> stream_;
};

}  // namespace hornbeam::detail
