#pragma once

#include <cstdint>
#include <optional>

#include "hornbeam/search/search.hpp"

#include "python/core/any_game.hpp"

/// Chess and Go are searched by the library's own players, as the engines search them.
namespace hornbeam::python {

template <class G>
class AnyPlayer {
 public:
  virtual ~AnyPlayer() = default;
  virtual Report<G> analyze(const G& position, const AnyEvaluator<G>& evaluator,
                            const RunOptions<G>& limits) = 0;
  /// Empty until it has searched anything.
  virtual std::optional<typename G::Move> sample_move(const G& position, double temperature) = 0;
};

inline void apply(const SearchChoices& choices, SearchOptions& options) {
  options.seed = choices.seed;
  options.memory_bytes = choices.memory_mb << 20;
  options.noise = choices.noise;
  if (choices.gumbel > 0) options.gumbel = Gumbel{.considered = choices.gumbel};
}

inline Puct& puct_of(Puct& rule) { return rule; }
Puct& puct_of(auto& rule) { return rule.puct; }

template <class G, class Player, class Options, class Scope>
class PlayerOf final : public AnyPlayer<G> {
 public:
  PlayerOf(const SearchChoices& choices, Scope (*scope)(const G&)) : scope_(scope) {
    apply(choices, options_.search);
    options_.search.kept_moves = 0;  // Python takes no move back.
    if (choices.exploration) puct_of(options_.rule).c_init = *choices.exploration;
  }

  Report<G> analyze(const G& position, const AnyEvaluator<G>& evaluator,
                    const RunOptions<G>& limits) override {
    // Every evaluator of chess and Go that Python can make has a fingerprint.
    if (!player_ || evaluator.fingerprint() != fingerprint_) player_.emplace(evaluator, options_);
    fingerprint_ = evaluator.fingerprint();
    return player_->analyze(position, limits, scope_(position));
  }

  std::optional<typename G::Move> sample_move(const G& position, double temperature) override {
    if (!player_) return std::nullopt;
    if (player_->search().position().move_count() != position.move_count()) {
      player_->analyze(position, {.visits = 1}, scope_(position));
    }
    return player_->search().sample_move(temperature);
  }

 private:
  Options options_;
  Scope (*scope_)(const G&);
  std::optional<Player> player_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace hornbeam::python
