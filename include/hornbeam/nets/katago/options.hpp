#pragma once

#include <cstdint>
#include <string>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/games/go/setup.hpp"

namespace hornbeam::katago {

/// A symmetry that follows from the leaf's seed. A cache then holds a position up to eight times.
inline constexpr int random_symmetry = -1;
/// One that follows from the position and `EvaluatorOptions::seed`: as varied, and cached once.
inline constexpr int hashed_symmetry = -2;

/// The defaults give the raw network; `options_for_play` gives what KataGo searches with.
struct EvaluatorOptions {
  /// Bit 0 mirrors y, bit 1 mirrors x, and bit 2 then transposes a square board; or see above.
  int symmetry = 0;
  std::uint64_t seed = 0;
  float policy_temperature = 1;
  /// From 0 to 1, towards the policy that seeks surprises; for version 12 and later.
  float optimism = 0;
  float root_optimism = 0;
  /// At the root, hides from the network that a pass would end the game.
  bool conservative_pass = false;
  /// Hides that too wherever the pass would not win, and limits the pass's prior to 95%.
  bool passing_hacks = false;
  /// Shows the network only the moves below the root, so that analysis ignores how it was reached.
  bool ignore_pre_root_history = false;
  float draw_value = 0.5f;  ///< The share of a win that a draw is worth to White.
  /// From -3 to 3: the network assumes that `advantaged` searches 2 to this power times as much.
  float playout_doubling_advantage = 0;
  go::Color advantaged = go::Color::black;
  /// Whom a human-style network imitates: `rank_5k`, `rank_5k_2d` (Black's rank first), the same
  /// with `preaz_` for the style of 2016, or `proyear_1850`. Other networks ignore it.
  std::string profile = "rank_9d";
  bool ignore_all_history = false;  ///< Shows the network no moves at all.
};

inline EvaluatorOptions options_for_play() {
  return {.symmetry = hashed_symmetry,
          .optimism = 1,
          .root_optimism = 0.2f,
          .conservative_pass = true,
          .passing_hacks = true};
}

namespace detail {

using hornbeam::detail::combine;

inline EvaluatorOptions checked(EvaluatorOptions options) {
  const auto require = [](const std::string& name, double value, double least, double most) {
    if (value >= least && value <= most) return;
    const auto text = [](double number) {
      return go::detail::number_text(static_cast<float>(number));
    };
    throw Error(name + " is " + text(value) + " but must be from " + text(least) + " to " +
                text(most));
  };
  require("symmetry", options.symmetry, hashed_symmetry, 7);
  require("policy_temperature", options.policy_temperature, 0.01f, 100);
  require("optimism", options.optimism, 0, 1);
  require("root_optimism", options.root_optimism, 0, 1);
  require("draw_value", options.draw_value, 0, 1);
  require("playout_doubling_advantage", options.playout_doubling_advantage, -3, 3);
  return options;
}

}  // namespace detail

/// Equal for options that give the same results, as for keeping one evaluator for each setting.
inline std::uint64_t hash_of(const EvaluatorOptions& options) {
  std::uint64_t key = options.symmetry == hashed_symmetry ? options.seed : 0;
  for (const int part :
       {options.symmetry, int{options.conservative_pass}, int{options.passing_hacks},
        int{options.ignore_pre_root_history}, go::player_of(options.advantaged)}) {
    key = combined_hash(key, part);
  }
  for (const float part : {options.policy_temperature, options.optimism, options.root_optimism,
                           options.draw_value, options.playout_doubling_advantage}) {
    key = combined_hash(key, part);
  }
  for (const char letter : options.profile) key = combined_hash(key, letter);
  // Saved trees hold this number, so the default must not change it.
  return options.ignore_all_history ? combined_hash(key, 1) : key;
}

}  // namespace hornbeam::katago
