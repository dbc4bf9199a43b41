#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/play/data/record_check.hpp"
#include "hornbeam/play/data/value_targets.hpp"

namespace hornbeam {

/// A trainer's arrays, with one row for each position. Targets are for the player to move, and NaN
/// where they are not known.
struct Samples {
  std::span<float> planes{};   ///< [row][plane][y][x]
  std::span<float> globals{};  ///< [row][global]
  /// [row][action]: shares that sum to 1, and -1 for illegal moves; at a chance event, for all.
  std::span<float> policy{};
  /// [row][6]: the game's result, the moves until its end, its score, and the search's `Estimate`.
  /// In a game that is `ValuedByPlayer`, the result is the mover's n-step return.
  std::span<float> targets{};
  std::span<float> owners{};  ///< [row][y][x]; may be left empty.
  /// Only in such a game, [row][2][`value_outputs`]: the n-step returns and then the search's
  /// values, each in a network's order. It may be left empty.
  std::span<float> values{};

  static constexpr std::size_t target_count = 6;
};

namespace detail {

/// A game as the window keeps it: moves to replay, not planes.
template <Encoder E>
class KeptGame {
 public:
  using Game = typename E::Game;
  using Move = typename Game::Move;

  /// Throws if the record breaks the rules.
  KeptGame(const E& encoder, const GameRecord& record, std::size_t return_steps)
      : start_(record.start) {
    const ValueLayout values = value_layout_of(encoder);
    check_players_fit(record, values);
    moves_.reserve(record.moves.size());
    std::vector<int> movers;
    const auto keep = [&](const Game& position, Move move, const MoveRecord& found) {
      if constexpr (ValuedByPlayer<Game>) check_rewards(position, move, record, moves_.size());
      movers.push_back(checked_player(position));
      counts_.insert(counts_.end(), found.policy.begin(), found.policy.end());
      if (is_learnt(found)) {
        positions_.push_back({static_cast<std::uint32_t>(moves_.size()),
                              static_cast<std::uint32_t>(counts_.size()), found.best});
      }
      moves_.push_back(move);
    };
    const Game last = replay(encoder, record, keep);
    positions_.shrink_to_fit();
    counts_.shrink_to_fit();
    if constexpr (ValuedByPlayer<Game>) {
      keep_values(values, PlayerTargets(record), movers, return_steps);
    } else if constexpr (OptsInToChance<Game>) {
      const std::vector<Estimate> all = estimates_across_chance(encoder, record, movers, last);
      for (Position& kept : positions_) kept.estimate = all[kept.moves_before];
    }
    const Layout layout = layout_of(encoder, last);
    board_ = {layout.width, layout.height};
    if (record.finish != Finish::unfinished) result_ = record.result;
    if (record.finish != Finish::rules) return;
    length_ = static_cast<float>(moves_.size());
    if constexpr (CountsPoints<E>) count_ = encoder.count(last);
  }

  /// At least what such a game takes, with the allocator's share and the window's.
  static std::size_t bytes(std::size_t moves, std::size_t positions, std::size_t counts,
                           std::size_t start, std::size_t points) {
    return sizeof(KeptGame) + 256 + moves * sizeof(Move) +
           positions * (sizeof(Position) + most_values * sizeof(float)) +
           counts * sizeof(PolicyCount) + start + (CountsPoints<E> ? 2 * points : 0);
  }

  [[nodiscard]] std::size_t positions() const { return positions_.size(); }
  [[nodiscard]] nn::detail::Board board() const { return board_; }
  [[nodiscard]] Layout layout(const E& encoder) const {
    return layout_of(encoder, start_of(encoder, start_));
  }

 private:
  template <Encoder>
  friend class SampleWriter;

  static constexpr float unknown = std::numeric_limits<float>::quiet_NaN();
  static constexpr std::size_t most_values = ValuedByPlayer<Game> ? 2 * value_outputs<Game> : 0;

  struct Position {
    std::uint32_t moves_before;
    std::uint32_t counts_end;
    Estimate estimate;
  };

  void keep_values(const ValueLayout& layout, const PlayerTargets& targets,
                   std::span<const int> movers, std::size_t steps) {
    const std::size_t count = layout.outputs;
    values_.resize(positions_.size() * 2 * count);
    float* out = values_.data();
    for (Position& kept : positions_) {
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t player = (movers[kept.moves_before] + i) % layout.players;
        out[i] = static_cast<float>(targets.n_step_return(kept.moves_before, player, steps));
        out[count + i] = static_cast<float>(targets.searched(kept.moves_before, player));
      }
      kept.estimate = {out[count]};
      out += 2 * count;
    }
  }

  std::string start_;
  std::vector<Move> moves_;
  std::vector<Position> positions_;
  std::vector<PolicyCount> counts_;
  std::vector<float> values_;  ///< For each position, its row of `Samples::values`.
  FinalCount count_{.score = unknown};
  float result_ = unknown;
  float length_ = unknown;
  nn::detail::Board board_;
};

/// Fills the rows of one batch.
template <Encoder E>
class SampleWriter {
 public:
  SampleWriter(const E& encoder, Layout layout, const Samples& out)
      : encoder_(encoder), layout_(std::move(layout)), out_(out), shares_(layout_.actions) {
    const auto require = [&](std::span<float> array, std::size_t size, const char* name) {
      if (array.size() == rows() * size) return;
      throw Error(std::string("the array `") + name + "` has " + std::to_string(array.size()) +
                  " numbers, but " + std::to_string(rows()) + " rows need " +
                  std::to_string(rows() * size));
    };
    require(out.targets, Samples::target_count, "targets");
    require(out.planes, layout_.planes * layout_.points(), "planes");
    require(out.globals, layout_.globals, "globals");
    require(out.policy, layout_.actions, "policy");
    if (!out.owners.empty()) require(out.owners, layout_.points(), "owners");
    if (!out.values.empty()) require(out.values, values_each_, "values");
  }

  [[nodiscard]] std::size_t rows() const { return out_.targets.size() / Samples::target_count; }

  void write(std::size_t row, const KeptGame<E>& game, std::size_t index, int symmetry) {
    const auto& kept = game.positions_[index];
    go_to(game, kept.moves_before);
    const std::size_t plane_values = layout_.planes * layout_.points();
    input_.encode(encoder_, *position_, layout_, symmetry);
    input_.unpack(out_.planes.subspan(row * plane_values, plane_values),
                  out_.globals.subspan(row * layout_.globals, layout_.globals));
    const std::size_t first = index > 0 ? game.positions_[index - 1].counts_end : 0;
    write_policy(std::span(game.counts_).subspan(first, kept.counts_end - first), symmetry,
                 out_.policy.subspan(row * layout_.actions, layout_.actions));
    const float sign = position_->to_move() == 0 ? 1 : -1;
    const std::size_t each = values_each_;
    const std::span<const float> values = std::span(game.values_).subspan(index * each, each);
    if (!out_.values.empty()) std::ranges::copy(values, &out_.values[row * each]);
    const float result = values.empty() ? sign * game.result_ : values[0];
    const std::array<float, Samples::target_count> targets{
        result,
        game.length_ - static_cast<float>(kept.moves_before),
        sign * game.count_.score,
        kept.estimate.win_minus_loss,
        kept.estimate.draw,
        kept.estimate.extra};
    std::ranges::copy(targets, &out_.targets[row * targets.size()]);
    if (out_.owners.empty()) return;
    const std::span<float> owners = out_.owners.subspan(row * layout_.points(), layout_.points());
    std::ranges::fill(owners, KeptGame<E>::unknown);
    if constexpr (CountsPoints<E>) {
      for (int point = 0; point < std::ssize(game.count_.owners); ++point) {
        owners[encoder_.point(layout_, point, symmetry)] = sign * game.count_.owners[point];
      }
    }
  }

 private:
  using Game = typename E::Game;

  void go_to(const KeptGame<E>& game, std::size_t moves) {
    if (!start_ || start_text_ != game.start_) {
      start_ = start_of(encoder_, game.start_);
      start_text_ = game.start_;
    }
    position_ = start_;
    for (std::size_t i = 0; i < moves; ++i) position_->play(game.moves_[i]);
  }

  void write_policy(std::span<const PolicyCount> counts, int symmetry, std::span<float> out) {
    float sum = 0;
    for (const auto [action, count] : counts) sum += count;
    for (const auto [action, count] : counts) shares_[action] += count / sum;
    std::ranges::fill(out, -1.0f);
    if (counts.empty()) return;  // A chance event.
    legal_.clear();
    position_->legal_moves(legal_);
    for (const auto move : legal_) {
      out[action_of(encoder_, *position_, move, layout_.actions, symmetry)] =
          std::exchange(shares_[action_of(encoder_, *position_, move, layout_.actions)], 0);
    }
  }

  const E& encoder_;
  Layout layout_;
  Samples out_;
  std::size_t values_each_ = ValuedByPlayer<Game> ? 2 * value_layout_of(encoder_).outputs : 0;
  std::vector<float> shares_;  ///< By the action under symmetry 0; all 0 between rows.
  std::string start_text_;
  std::optional<Game> start_;
  std::optional<Game> position_;
  EncodedPosition input_;
  MoveList<typename Game::Move> legal_;
};

}  // namespace detail
}  // namespace hornbeam
