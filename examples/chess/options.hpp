#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/nets/lc0/evaluator.hpp"
#include "hornbeam/play/chess/player.hpp"

#include "tools/flag.hpp"
#include "tools/settings.hpp"

namespace hornbeam::chess_engine {

using chess::Move;
using chess::Position;
using ChessSearch = Search<Position>;

/// What is asked of an Lc0 network.
struct NetworkOptions {
  std::string policy_head = "vanilla";
  std::string value_head = "winner";
  int input_format = 0;
  std::string history_fill = "fen_only";
  float policy_temperature = lc0::options_for_play().policy_temperature;
  bool loose_cache = false;

  friend bool operator==(const NetworkOptions&, const NetworkOptions&) = default;
};

struct OutputOptions {
  std::size_t multi_pv = 1;
  chess::ScoreType score_type = chess::ScoreType::wdl_mu;
  bool show_wdl = false;
  bool show_moves_left = false;
  bool per_pv_counters = false;
  bool verbose_move_stats = false;
  bool log_live_stats = false;
};

/// Everything that can be set, with the defaults of `chess::Player`.
struct Options {
  /// But for what the other fields say.
  chess::PlayerOptions player{};
  tools::Settings common{.methods = tools::Methods::of(player.search)};
  NetworkOptions network{};
  OutputOptions output{};
  bool chess960 = false;

  std::string fpu_strategy = "reduction";
  float fpu_value = player.rule.first_play.reduction;
  std::string fpu_strategy_at_root = "same";
  float fpu_value_at_root = 1;
  int move_overhead_ms = static_cast<int>(1000 * player.move_overhead.count());
  std::size_t ram_limit_mb = 0;
  bool ponder = false;  ///< Only tells the GUI that it may send `go ponder`.

  [[nodiscard]] chess::PlayerOptions player_options(const tools::Settings& settings) const;
  /// The common settings, with the RAM limit shared between the tree and the cache.
  [[nodiscard]] tools::Settings within_ram_limit() const;
};

/// One row serves UCI, the command line and configuration files.
struct Option {
  std::string name{};         ///< In UCI.
  std::string declaration{};  ///< Such as "type check default false", with the present value.
  tools::Flag flag{};         ///< Nameless if only UCI has it, or if it is a common flag.
};

/// The rows write to `options`.
std::vector<Option> option_table(Options& options);

/// The common flags and those of the table.
std::vector<tools::Flag> all_flags(Options& options);

}  // namespace hornbeam::chess_engine
