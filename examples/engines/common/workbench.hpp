#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "hornbeam/search/picture.hpp"
#include "hornbeam/search/report.hpp"

#include "engines/common/json.hpp"
#include "engines/common/model.hpp"
#include "engines/common/selection.hpp"
#include "engines/common/settings.hpp"

namespace hornbeam::tools {

/// What a search cost.
struct Effort {
  std::uint64_t visits = 0;
  Seconds elapsed{};
  Counters counters{};
  std::size_t memory_bytes = 0;
  StopReason stop_reason = StopReason::none;
  std::size_t root_moves = 0;
  std::uint64_t kept_visits = 0;  ///< Those of `visits` that an earlier search made.

  [[nodiscard]] double visits_per_second() const {
    return elapsed.count() > 0 ? static_cast<double>(visits - kept_visits) / elapsed.count() : 0;
  }
};

/// One move of the root. The shared code adds its fields from `visits` on.
struct MoveView {
  std::string move{};                ///< As the game's protocol writes it.
  std::vector<std::string> line{};   ///< Likewise, starting with `move`.
  std::string label{};               ///< For people; `move` if empty.
  std::string line_label{};          ///< For people; `line` if empty.
  std::vector<std::string> cells{};  ///< One for each of the view's `columns`.
  Json fields = Json::object();      ///< More for `--json`.
  std::uint64_t visits = 0;
  float prior = 0;
  float utility = 0;
  float policy = 0;
  Proof proof = Proof::none;
};

/// A search as `analyze` shows it.
struct View {
  std::vector<std::string> board{};    ///< Lines of text.
  std::string summary{};               ///< Who is to move and how they stand, or the result.
  std::vector<std::string> columns{};  ///< The headings of the game's own columns.
  std::vector<MoveView> moves{};       ///< In the report's order; the first is the move to play.
  Json fields = Json::object();        ///< More for `--json`.
};

struct ViewOptions {
  std::size_t moves = 0;  ///< The most that are wanted.
  bool colour = false;    ///< Whether the board may use ANSI colours.
};

/// The network without a search, for `eval`.
class RawNetwork {
 public:
  virtual ~RawNetwork() = default;
  /// Queues a record's position. A bad record throws, and queues nothing.
  virtual void add(const Json& record) = 0;
  /// Evaluates the queue as one batch and empties it, even if it throws. Returns the whole output
  /// record of each, in order.
  virtual std::vector<Json> evaluate() = 0;
};

/// What the evaluator says of a position.
struct RawResult {
  std::vector<float> priors{};
  std::vector<float> value{};  ///< The fields of the game's value; the first is win minus loss.
};

struct Limits {
  std::uint64_t visits = no_limit;
  Seconds time{std::numeric_limits<double>::infinity()};
};

/// What `analyze` does with a search besides showing it. Each may be empty.
struct Keeping {
  std::string load{};  ///< A saved tree to start from.
  std::string save{};
  std::string picture{};
  bool is_html = false;  ///< Otherwise Graphviz.
  std::string title{};
  std::size_t drawn_nodes = 0;
};

/// For Graphviz. It is compiled once, with `analyze`.
void write_graph(const std::string& file, const Picture& picture);

/// A game, its evaluator and a list of positions, with their types hidden: the subcommands are
/// compiled once for all games. `WorkbenchOf` in adapter.hpp makes one.
class Workbench {
 public:
  using Show = std::function<void(const View&, const Effort&)>;
  using Visit = std::function<bool(const std::string& name, bool is_last)>;

  virtual ~Workbench() = default;

  virtual ModelInfo load(const Settings& settings) = 0;
  virtual std::unique_ptr<RawNetwork> raw_network(const Settings& settings) = 0;

  /// Takes the positions of a file or of the text itself, and returns their number.
  virtual std::size_t read_positions(const std::string& argument) = 0;
  /// Takes them one at a time, as position 0, for as long as `visit` returns true.
  virtual void for_each_position(const std::string& argument, const Selection& selection,
                                 const Visit& visit) = 0;
  /// Takes the game's standard positions, and returns their number.
  virtual std::size_t use_bench_positions() = 0;

  /// All the positions as one batch, without a search.
  virtual std::vector<RawResult> evaluate_positions() = 0;

  /// Searches with a new or a saved tree, until a limit or an interrupt. Calls `progress` now and
  /// then if it is set, and `done` at the end.
  virtual void analyze(std::size_t position, const Settings& settings, const Limits& limits,
                       const Keeping& keeping, const ViewOptions& view, const Show& progress,
                       const Show& done) = 0;
  /// Searches with a new tree and an empty cache.
  virtual Effort measure(std::size_t position, const Settings& settings, const Limits& limits) = 0;
};

}  // namespace hornbeam::tools
