#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hornbeam::tools {

/// A running program, as the operating system has it. It is started without a shell. Neither it nor
/// what it starts outlives this object, or this process if that is killed.
class Process {
 public:
  using Wait = std::chrono::milliseconds;

  /// `file` is looked for in PATH. `words` begin with the program's name.
  static std::unique_ptr<Process> start(const std::string& file,
                                        const std::vector<std::string>& words);
  /// A file that starts this very program, or else `name`.
  static std::string own_file(const std::string& name);

  Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  virtual ~Process() = default;

  // These two move the bytes that they can in the time, maybe none. False if the pipe has closed.
  virtual bool write(std::string_view& text, Wait wait) = 0;
  virtual bool read(std::string& text, Wait wait) = 0;

  /// Ends it, and says how it ended, such as "exit status 3".
  virtual std::string kill() = 0;
  /// The end of its standard error, to be asked for after `kill`.
  [[nodiscard]] std::string_view recent_errors() const { return recent_errors_; }

 protected:
  void note_errors(std::string_view text) {
    constexpr std::size_t kept = 4096;
    recent_errors_ += text;
    if (recent_errors_.size() > kept) recent_errors_.erase(0, recent_errors_.size() - kept);
  }

 private:
  std::string recent_errors_;
};

}  // namespace hornbeam::tools
