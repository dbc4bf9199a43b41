#pragma once

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include <fcntl.h>
#ifdef _WIN32
#include <io.h>
#include <sys/locking.h>
#include <sys/stat.h>
#else
#include <sys/file.h>
#include <unistd.h>
#endif

#include "hornbeam/core/error.hpp"
#include "hornbeam/io/text.hpp"

namespace hornbeam::detail {

/// The system's lock on a file, which it gives up however the process ends. Two objects exclude
/// each other also within one process. The file can still be read and written.
class FileLock {
 public:
  /// Makes the file if need be, and does not lock it yet.
  explicit FileLock(std::filesystem::path path) : path_(std::move(path)), handle_(open_handle()) {
    if (handle_ < 0) fail();
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() {
    unlock();
    close_handle();
  }

  /// Returns false if another has it. Throws where the file system has no locks.
  bool try_lock() {
    if (set_locked(true)) return true;
    if (errno != EWOULDBLOCK && errno != EACCES) fail();
    return false;
  }

  void unlock() { set_locked(false); }

 private:
  [[noreturn]] void fail() const {
    const std::string cause = std::generic_category().message(errno);
    throw Error(path_text(path_) + ": cannot be locked: " + cause);
  }

#ifdef _WIN32
  [[nodiscard]] int open_handle() const {
    return _wopen(path_.c_str(), _O_RDWR | _O_CREAT | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  }
  void close_handle() const { _close(handle_); }
  bool set_locked(bool locked) const {
    _lseek(handle_, 1 << 30, SEEK_SET);  // Windows bars others from the bytes that are locked.
    return _locking(handle_, locked ? _LK_NBLCK : _LK_UNLCK, 1) == 0;
  }
#else
  [[nodiscard]] int open_handle() const {
    return open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  }
  void close_handle() const { close(handle_); }
  // NOLINTNEXTLINE(modernize-use-nodiscard): unlocking cannot fail in a way that matters.
  bool set_locked(bool locked) const {
    return flock(handle_, locked ? LOCK_EX | LOCK_NB : LOCK_UN) == 0;
  }
#endif

  std::filesystem::path path_;
  int handle_;
};

}  // namespace hornbeam::detail
