#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "hornbeam/core/error.hpp"

#include "engines/common/match/process.hpp"

extern "C" char** environ;  // Not every system's headers declare it.

namespace hornbeam::tools {
namespace {

[[noreturn]] void throw_not_started(int code) {
  throw Error("cannot be started: " + std::generic_category().message(code));
}

void close_pipe(int& end) {
  if (end >= 0) ::close(std::exchange(end, -1));
}

/// The end of a new pipe that another process gets. Ours never blocks.
struct FarEnd {
  FarEnd(int& ours, bool we_write) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) throw_not_started(errno);
    for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
    ours = ends[we_write ? 1 : 0];
    pipe = ends[we_write ? 0 : 1];
    ::fcntl(ours, F_SETFL, O_NONBLOCK);
  }
  FarEnd(const FarEnd&) = delete;
  FarEnd& operator=(const FarEnd&) = delete;
  ~FarEnd() { close_pipe(pipe); }

  int pipe = -1;
};

/// A process that is killed can clean up nothing, but its pipes do close. This runs in a fork of a
/// program with threads, so it makes only system calls.
[[noreturn]] void guard_group(int lifeline) {
  sigset_t all;
  sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  ::setpgid(0, 0);
  // Descriptors are given out from 0, and the widest match takes half as many as this.
  for (int other = 0; other < 4096; ++other) {
    if (other != lifeline) ::close(other);
  }
  char byte = 0;
  while (::read(lifeline, &byte, 1) < 0 && errno == EINTR) continue;
  ::kill(-::getpid(), SIGKILL);
  ::_exit(0);
}

int reap(int& process) {
  int status = 0;
  while (process > 0 && ::waitpid(process, &status, 0) < 0 && errno == EINTR) continue;
  process = -1;
  return status;
}

bool may_retry() { return errno == EINTR || errno == EAGAIN; }

class PosixProcess final : public Process {
 public:
  ~PosixProcess() override { kill(); }

  void spawn(const std::string& file, const std::vector<std::string>& words);
  bool write(std::string_view& text, Wait wait) override;
  bool read(std::string& text, Wait wait) override;
  std::string kill() override;

 private:
  bool wait_for(int pipe, short event, Wait wait);
  void read_errors();

  int process_ = -1;
  int guard_ = -1;     ///< Leads the child's process group, and kills it when `lifeline_` closes.
  int lifeline_ = -1;  ///< Like the three below, our end of a pipe.
  int input_ = -1;
  int output_ = -1;
  int errors_ = -1;
};

void PosixProcess::spawn(const std::string& file, const std::vector<std::string>& words) {
  // No other child may start between the making of a pipe and its FD_CLOEXEC.
  static std::mutex starting;
  const std::scoped_lock lock(starting);
  std::signal(SIGPIPE, SIG_IGN);  // Writing to a child that has crashed must only fail.
  const FarEnd lifeline(lifeline_, true);
  guard_ = ::fork();
  if (guard_ < 0) throw_not_started(errno);
  if (guard_ == 0) guard_group(lifeline.pipe);
  ::setpgid(guard_, guard_);  // The guard may not have got that far.

  const std::array<FarEnd, 3> streams{{{input_, true}, {output_, false}, {errors_, false}}};
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = const_cast<char*>(words[i].c_str());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i].pipe, i);
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setpgroup(&attributes, guard_);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  pid_t process = -1;
  const int code =
      posix_spawnp(&process, file.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw_not_started(code);
  process_ = process;
}

void PosixProcess::read_errors() {
  std::array<char, 1 << 16> block;
  const ssize_t count = ::read(errors_, block.data(), block.size());
  if (count == 0) close_pipe(errors_);
  if (count > 0) note_errors(std::string_view(block.data(), count));
}

/// Drains standard error meanwhile, since a full pipe would stop the child.
bool PosixProcess::wait_for(int pipe, short event, Wait wait) {
  std::array<pollfd, 2> pipes{{{pipe, event, 0}, {errors_, POLLIN, 0}}};
  ::poll(pipes.data(), pipes.size(), static_cast<int>(wait.count()));
  if (pipes[1].revents != 0) read_errors();
  return pipes[0].revents != 0;
}

bool PosixProcess::write(std::string_view& text, Wait wait) {
  if (!wait_for(input_, POLLOUT, wait)) return true;
  const ssize_t count = ::write(input_, text.data(), text.size());
  if (count > 0) text.remove_prefix(count);
  return count >= 0 || may_retry();
}

bool PosixProcess::read(std::string& text, Wait wait) {
  if (!wait_for(output_, POLLIN, wait)) return true;
  std::array<char, 1 << 14> block;
  const ssize_t count = ::read(output_, block.data(), block.size());
  if (count > 0) text.append(block.data(), count);
  return count > 0 || (count < 0 && may_retry());
}

std::string PosixProcess::kill() {
  if (guard_ > 0) ::kill(-guard_, SIGKILL);
  if (process_ > 0) ::kill(process_, SIGKILL);  // It may have left the group.
  if (errors_ >= 0) read_errors();
  for (int* end : {&lifeline_, &input_, &output_, &errors_}) close_pipe(*end);
  reap(guard_);
  const int status = reap(process_);
  return WIFSIGNALED(status) ? "signal " + std::to_string(WTERMSIG(status))
                             : "exit status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

std::unique_ptr<Process> Process::start(const std::string& file,
                                        const std::vector<std::string>& words) {
  auto process = std::make_unique<PosixProcess>();
  process->spawn(file, words);
  return process;
}

std::string Process::own_file(const std::string& name) {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  std::uint32_t size = path.size();
  if (_NSGetExecutablePath(path.data(), &size) == 0) return path.data();
#endif
  // The link, and not its target: it still leads to this version after a rebuild.
  return ::access("/proc/self/exe", X_OK) == 0 ? "/proc/self/exe" : name;
}

}  // namespace hornbeam::tools
