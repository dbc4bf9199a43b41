#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "hornbeam/core/error.hpp"

#include "engines/common/match/child.hpp"
#include "engines/common/match/contestant.hpp"

namespace hornbeam::tools {

class Client;

/// An engine's own fault, which costs it a game. Any other `Error` ends the match.
struct Forfeit : Error {
  Forfeit(const Client& client, const char* kind, const std::string& cause)
      : Error(cause), culprit(&client), ending(kind) {}

  const Client* culprit;
  const char* ending;  ///< "crash", "hang", "time", "illegal move" or "protocol".
};

/// What an engine spent on its moves.
struct Spending {
  std::uint64_t moves = 0;
  std::uint64_t nodes = 0;  ///< As it reports them.
  double seconds = 0;
  double longest = 0;
};

/// An engine's process and clock, whatever its protocol.
class Client {
 public:
  /// Refers to the contestant, which must be complete.
  explicit Client(const Contestant& contestant) : contestant_(contestant) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  virtual ~Client();

  /// Starts the engine unless it runs, and resets its clock and its spending. An engine that cannot
  /// be started is an `Error`, since it would lose every game.
  void prepare();
  [[nodiscard]] bool must_start() const { return !child_; }
  /// Kills the engine and throws a `Forfeit`.
  [[noreturn]] void forfeit(const char* ending, const std::string& cause);

  /// One line of UTF-8. Known after `prepare`.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const MoveLimit& limit() const { return *contestant_.limit; }
  [[nodiscard]] Seconds time_left() const { return time_left_; }
  [[nodiscard]] const Spending& spending() const { return spending_; }

 protected:
  /// Is given each line, trimmed, and returns whether that ends the answer.
  using Listener = std::function<bool(std::string_view)>;

  /// The protocol's opening, and the user's settings. Returns the engine's name.
  virtual std::string greet() = 0;

  /// `request` is one line or several.
  void ask(const std::string& request, const Listener& listener);
  /// The same on the engine's clock. Returns the time taken.
  Seconds think(const std::string& request, const Listener& listener);
  void count_nodes(std::uint64_t nodes) { spending_.nodes += nodes; }
  /// For a setting that the engine does not take: throws an `Error` that names it.
  [[noreturn]] void refuse(const std::string& cause) const;

  [[nodiscard]] const Contestant& contestant() const { return contestant_; }

 private:
  void start();
  /// False if the answer is late.
  bool exchange(const std::string& request, const Listener& listener, Seconds patience);

  const Contestant& contestant_;
  std::optional<Child> child_;
  std::string name_;
  Seconds time_left_{};
  Spending spending_;
};

/// Other people's text as one line of UTF-8, of at most 300 characters.
std::string plain_line(std::string_view text);

}  // namespace hornbeam::tools
