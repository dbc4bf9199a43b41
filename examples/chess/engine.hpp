#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/eval/uniform.hpp"

#include "chess/options.hpp"
#include "chess/thinker.hpp"
#include "chess/uci_output.hpp"
#include "tools/model.hpp"

namespace hornbeam::chess_engine {

struct UciCommand {
  std::string name{};  ///< In lower case.
  std::string arguments{};
  Time received{};
  Signals signals{};  ///< For `go`.
  /// Told when a `go` begins to search, and again just before it sends its move.
  std::function<void(bool)> set_searching = [](bool) {};
};

/// The state of a UCI engine, and its commands. For one thread at a time; `go` returns when it has
/// sent its move.
class Engine {
 public:
  Engine(Options options, Output& output);

  /// Never throws: a command that fails is reported, and changes nothing.
  void execute(const UciCommand& command);

  /// Loads and warms up the network that the options name, if that is still to do.
  void prepare();

 private:
  void dispatch(const UciCommand& command);
  void identify();
  void set_option(std::string_view arguments);
  void set_position(std::string_view arguments);
  void go(const UciCommand& command);

  [[nodiscard]] bool model_is_current() const;
  bool try_to_load(const Options& options);
  void return_to_working_model();

  Options options_;
  Output& output_;
  Position position_;
  chess::Player player_{UniformEvaluator{}};  ///< It gets its evaluator in `prepare`.

  std::optional<tools::Model<Position>> model_;
  Options loaded_;                          ///< The options that `model_` was made with.
  Options tried_;                           ///< Those of the last attempt to load.
  bool reload_ = false;                     ///< WeightsFile was set, if only to the same name.
  std::optional<std::string> skipped_net_;  ///< Named before the present one, and never loaded.
  std::optional<std::size_t> cache_mb_;     ///< Empty if a new cache is due.
  bool cache_is_used_ = false;
  std::string load_failure_;  ///< Repeated at each `go`, so that it cannot be missed.

  Time last_move_sent_{};
};

}  // namespace hornbeam::chess_engine
