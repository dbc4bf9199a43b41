#include <array>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <thread>

#include <windows.h>

#include "hornbeam/core/error.hpp"

#include "engines/common/io/text.hpp"
#include "engines/common/match/process.hpp"

namespace hornbeam::tools {
namespace {

using Handle = std::unique_ptr<void, decltype([](HANDLE handle) { CloseHandle(handle); })>;

void require(bool succeeded) {
  if (succeeded) return;
  const auto code = static_cast<int>(GetLastError());
  throw Error("cannot be started: " + std::system_category().message(code));
}

Handle owned(HANDLE handle) {
  require(handle != nullptr && handle != INVALID_HANDLE_VALUE);
  return Handle(handle);
}

/// As the C runtime reads it back: backslashes are special only before a quote.
std::string quoted_argument(const std::string& word) {
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') text.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, '\\') + '"';
}

/// Named, since an anonymous pipe cannot be waited for with a time limit.
class Pipe {
 public:
  /// Returns the end that a child inherits. Calls must take turns.
  Handle open(bool we_write) {
    static int made = 0;
    const std::wstring name = LR"(\\.\pipe\hornbeam-)" + std::to_wstring(GetCurrentProcessId()) +
                              L'-' + std::to_wstring(++made);
    const DWORD mode = (we_write ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND) |
                       FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
    end_ = owned(CreateNamedPipeW(name.c_str(), mode, PIPE_REJECT_REMOTE_CLIENTS, 1, 1 << 16,
                                  1 << 16, 0, nullptr));
    event_ = owned(CreateEventW(nullptr, TRUE, FALSE, nullptr));
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    const DWORD access = we_write ? GENERIC_READ : GENERIC_WRITE | FILE_READ_ATTRIBUTES;
    return owned(CreateFileW(name.c_str(), access, 0, &inherited, OPEN_EXISTING, 0, nullptr));
  }

  bool write(std::string_view& text, DWORD wait) {
    const auto size = static_cast<DWORD>(std::min<std::size_t>(text.size(), 1 << 14));
    DWORD count = 0;
    const bool open =
        finish(WriteFile(end_.get(), text.data(), size, nullptr, begin()), wait, count);
    text.remove_prefix(count);
    return open;
  }

  bool read(std::string& text, DWORD wait) {
    std::array<char, 1 << 14> block;
    DWORD count = 0;
    const bool open =
        finish(ReadFile(end_.get(), block.data(), block.size(), nullptr, begin()), wait, count);
    text.append(block.data(), count);
    return open;
  }

 private:
  OVERLAPPED* begin() {
    transfer_ = {};
    transfer_.hEvent = event_.get();
    return &transfer_;
  }

  bool finish(BOOL at_once, DWORD wait, DWORD& count) {
    if (!at_once && GetLastError() != ERROR_IO_PENDING) return false;
    if (WaitForSingleObject(event_.get(), wait) != WAIT_OBJECT_0) CancelIo(end_.get());
    return GetOverlappedResult(end_.get(), &transfer_, &count, TRUE) ||
           GetLastError() == ERROR_OPERATION_ABORTED;
  }

  Handle end_;
  Handle event_;
  OVERLAPPED transfer_{};
};

/// A group of processes that end when its last handle closes, however this process ends.
Handle make_job() {
  Handle job = owned(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  // Without the second, a crash would wait for someone to close a dialogue.
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  require(SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                  sizeof limits));
  return job;
}

class WindowsProcess final : public Process {
 public:
  ~WindowsProcess() override { kill(); }

  void spawn(std::wstring command_line) {
    // No other child may start while the far ends can be inherited.
    static std::mutex starting;
    const std::scoped_lock lock(starting);
    const std::array ends{input_.open(true), output_.open(false), errors_.open(false)};
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = ends[0].get();
    startup.hStdOutput = ends[1].get();
    startup.hStdError = ends[2].get();
    PROCESS_INFORMATION started{};
    // Suspended, so that it starts nothing before it is in the job.
    require(CreateProcessW(nullptr, command_line.data(), nullptr, nullptr, TRUE,
                           CREATE_SUSPENDED | CREATE_NO_WINDOW, nullptr, nullptr, &startup,
                           &started));
    process_.reset(started.hProcess);
    const Handle thread(started.hThread);
    require(AssignProcessToJobObject(job_.get(), process_.get()));
    ResumeThread(thread.get());
    // A full pipe would stop the child.
    drain_ = std::thread([this] {
      for (std::string text; errors_.read(text, INFINITE); text.clear()) note_errors(text);
    });
  }

  bool write(std::string_view& text, Wait wait) override {
    return input_.write(text, wait.count());
  }
  bool read(std::string& text, Wait wait) override { return output_.read(text, wait.count()); }

  std::string kill() override {
    if (!process_) return {};
    TerminateJobObject(job_.get(), 1);
    TerminateProcess(process_.get(), 1);  // It may never have joined the job.
    WaitForSingleObject(process_.get(), INFINITE);
    if (drain_.joinable()) drain_.join();
    DWORD status = 0;
    GetExitCodeProcess(process_.get(), &status);
    return "exit status " + std::to_string(status);
  }

 private:
  Handle job_ = make_job();
  Handle process_;
  Pipe input_;
  Pipe output_;
  Pipe errors_;
  std::thread drain_;
};

}  // namespace

std::unique_ptr<Process> Process::start(const std::string& file,
                                        const std::vector<std::string>& words) {
  std::string line = quoted_argument(file);
  for (std::size_t i = 1; i < words.size(); ++i) line += ' ' + quoted_argument(words[i]);
  auto process = std::make_unique<WindowsProcess>();
  process->spawn(to_path(line).wstring());
  return process;
}

std::string Process::own_file(const std::string& name) {
  std::wstring path(1 << 15, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), path.size()));
  return path.empty() ? name : path_text(path);
}

}  // namespace hornbeam::tools
