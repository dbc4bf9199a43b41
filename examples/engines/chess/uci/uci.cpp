#include "engines/chess/uci/uci.hpp"

#include <condition_variable>
#include <deque>
#include <iostream>
#include <mutex>
#include <utility>

#include "hornbeam/core/threads.hpp"

#include "engines/chess/uci/engine.hpp"
#include "engines/common/system/interrupt.hpp"
#include "engines/common/system/line_reader.hpp"

namespace hornbeam::chess_engine {
namespace {

/// Commands are carried out in order on a second thread, so that a script may send them all at
/// once. Those that steer a search act at once, on every `go` that is not yet answered.
class Conversation {
 public:
  Conversation(const Options& options, std::ostream& stream)
      : output_(stream), engine_(options, output_), worker_([this] { work(); }) {
    // The GUI has not spoken yet, so remarks on the flags are for whoever wrote those.
    for (const std::string& remark : engine_.warnings()) std::cerr << "warning: " << remark << '\n';
  }

  ~Conversation() {
    signal(&Signals::abandoned);
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  /// Returns false after `quit`.
  bool hear(std::string_view line) {
    const Time received = std::chrono::steady_clock::now();
    line = tools::trim(line);
    output_.heard(line);
    const std::string name = tools::lower_case(line.substr(0, line.find_first_of(" \t")));
    if (name == "stop" || name == "quit") {
      signal(&Signals::stop);
    } else if (name == "ponderhit") {
      signal(&Signals::ponder_hit);
    } else if (name == "isready") {
      get_ready();
      output_.send({"readyok"});
    } else if (name == "wait") {
      finish_commands();
    } else if (!name.empty()) {
      if (name == "go") signal(&Signals::abandoned);
      if (name == "go" && !was_ready_) get_ready();
      const std::scoped_lock lock(mutex_);
      queue_.push_back({name, std::string(line.substr(name.size())), received});
      changed_.notify_all();
    }
    return name != "quit";
  }

  /// During a search it returns at once; otherwise after all earlier commands. The first network is
  /// always loaded here, on the thread that can end the program if that fails.
  void get_ready() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] {
      return queue_.empty() || (searching_ && !queue_.front().signals.stop.stop_requested());
    });
    if (queue_.empty()) engine_.prepare();
    was_ready_ = true;
  }

  Output& output() { return output_; }

 private:
  void signal(StopSource Signals::* which) {
    const std::scoped_lock lock(mutex_);
    for (UciCommand& command : queue_) (command.signals.*which).request_stop();
  }

  /// No `stop` can be heard meanwhile, so a search without limits is ended.
  void finish_commands() {
    signal(&Signals::abandoned);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queue_.empty(); });
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return closed_ || !queue_.empty(); });
      if (queue_.empty()) return;
      UciCommand command = queue_.front();
      command.set_searching = [this](bool searching) {
        const std::scoped_lock inner(mutex_);
        searching_ = searching;
        changed_.notify_all();
      };
      lock.unlock();
      engine_.execute(command);
      lock.lock();
      queue_.pop_front();
      searching_ = false;
      changed_.notify_all();
    }
  }

  Output output_;
  Engine engine_;  ///< The worker's, unless the queue is empty.
  bool was_ready_ = false;

  std::mutex mutex_;              ///< For the next three.
  std::deque<UciCommand> queue_;  ///< The first is being carried out.
  bool searching_ = false;
  bool closed_ = false;
  std::condition_variable changed_;
  JoiningThread worker_;  ///< Last, so that it is joined before the rest is destroyed.
};

}  // namespace

void run_uci(const Options& options, std::istream& input, std::ostream& output) {
  const tools::OutputWatch watch;
  Conversation conversation(options, output);
  tools::LineReader lines(input);
  if (options.preload) conversation.get_ready();
  while (true) {
    std::optional<std::string> line;
    try {
      line = lines.next();
    } catch (const Error& error) {
      conversation.output().complain(std::string("error: ") + error.what());
      continue;
    }
    if (!line || !conversation.hear(tools::valid_utf8(*line))) return;
  }
}

}  // namespace hornbeam::chess_engine
