#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/transition.hpp"
#include "hornbeam/play/data/record.hpp"
#include "hornbeam/search/report.hpp"

namespace hornbeam::detail {

/// Writes down one game of self-play. Each `position` is the one before the move.
template <Encoder E>
class GameRecorder {
 public:
  using G = typename E::Game;
  using Move = typename G::Move;

  /// Refers to the encoder and the value model.
  GameRecorder(const E& encoder, const ValuesOf<G>& model, std::uint64_t number)
      : encoder_(encoder), model_(model), record_{.number = number} {
    if constexpr (ValuedByPlayer<G>)
      record_.by_player.outcome.resize(value_layout_of(encoder).players);
    if constexpr (HasReturns<ValuesOf<G>>) record_.by_player.discount = model.discount;
  }

  G start(const std::string& text) {
    record_.start = text;
    G position = start_of(encoder_, text);
    actions_ = layout_of(encoder_, position).actions;
    return position;
  }

  [[nodiscard]] GameRecord& record() { return record_; }
  [[nodiscard]] std::size_t moves() const { return record_.moves.size(); }

  [[nodiscard]] int action(const G& position, Move move) const {
    return stored_action(encoder_, position, move, actions_);
  }

  /// A move of the opening, or an outcome of chance.
  void add_unsearched(const G& position, Move move, MoveKind kind) {
    add(position, move, {.action = action(position, move), .kind = kind}, {});
  }

  void add_searched(const G& position, const Report<G>& report, const MoveReport<G>& played,
                    std::vector<PolicyCount> policy) {
    const int player = position.to_move();
    const ValueOf<G>& best = report.moves.front().value;
    add(position, played.move,
        {action(position, played.move), static_cast<std::uint32_t>(report.visits),
         estimate_for(encoder_, report.value, player), estimate_for(encoder_, best, player),
         estimate_for(encoder_, played.value, player), std::move(policy)},
        best);
  }

  void end_by_rules(const typename ValuesOf<G>::Outcome& outcome) {
    if constexpr (ValuedByPlayer<G>) {
      std::copy_n(by_player<G>(checked_outcome(model_, outcome, 0), 0).begin(), players(),
                  record_.by_player.outcome.begin());
    } else {
      // Adding 0 turns -0 into 0.
      record_.result = estimate_of(encoder_, model_.of_outcome(outcome, 0)).win_minus_loss + 0;
    }
  }

  void end_by_resignation(int player) {
    record_.finish = Finish::adjudicated;
    record_.result = player == 0 ? -1 : 1;
  }

  /// The chance events after the last search have nothing to learn their values from.
  void end_unfinished() {
    record_.finish = Finish::unfinished;
    for (std::size_t i = moves(); i > 0 && is_outcome(record_.moves[i - 1]); --i) {
      record_.moves[i - 1].kind = MoveKind::outcome;
    }
  }

 private:
  [[nodiscard]] std::size_t players() const { return record_.by_player.players(); }

  void add([[maybe_unused]] const G& position, [[maybe_unused]] Move move, MoveRecord stored,
           [[maybe_unused]] const ValueOf<G>& value) {
    if constexpr (ValuedByPlayer<G>) {
      const auto append = [&](std::vector<float>& all, const ValueOf<G>& more) {
        const PlayerNumbers<G> numbers = by_player<G>(more, checked_player(position));
        all.insert(all.end(), numbers.begin(), numbers.begin() + players());
      };
      append(record_.by_player.values, value);
      append(record_.by_player.rewards, reward_of(position, move));
    }
    record_.moves.push_back(std::move(stored));
  }

  [[nodiscard]] ValueOf<G> reward_of([[maybe_unused]] const G& position,
                                     [[maybe_unused]] Move move) const {
    if constexpr (OptsInToRewards<G>) {
      G next = position;
      return play_transition(next, move, model_).reward;
    }
    return {};
  }

  const E& encoder_;
  const ValuesOf<G>& model_;
  GameRecord record_;
  int actions_ = 0;
};

}  // namespace hornbeam::detail
