#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "python/core/game_spec.hpp"

namespace hornbeam::python {

template <class Spec>
class PositionOf final : public AnyPosition {
 public:
  using G = typename Spec::G;
  using Move = typename G::Move;

  /// The spec is that of `owner`.
  PositionOf(std::shared_ptr<const AnyGame> owner, const Spec& spec, const std::string& start)
      : position(start_of(spec.encoder, start)), opening{start}, spec_(&spec) {
    game = std::move(owner);
    std::ranges::replace(opening.start, '\n', ' ');
  }

  G position;
  Opening<G> opening;

  [[nodiscard]] std::unique_ptr<AnyPosition> copy() const override {
    return std::make_unique<PositionOf>(*this);
  }
  [[nodiscard]] int to_move() const override { return position.to_move(); }
  [[nodiscard]] Layout layout() const override { return layout_of(spec_->encoder, position); }
  [[nodiscard]] bool is_chance() const override { return is_chance_event(position); }
  [[nodiscard]] std::string start() const override { return opening.start; }
  void check(const CheckOptions& options) const override { check_game(position, options); }

  [[nodiscard]] std::optional<Numbers> results() const override {
    const auto outcome = position.outcome();
    if (!outcome) return std::nullopt;
    return spec_->numbers(spec_->style.values.of_outcome(*outcome, 0), 0);
  }

  [[nodiscard]] std::vector<double> rewards() const override {
    return {rewards_.begin(), rewards_.begin() + traits_of(position).players};
  }

  [[nodiscard]] std::vector<float> probabilities() const override {
    if (!is_chance()) throw Error("chance is not to move");
    std::vector<float> all;
    if constexpr (trait_flags<G>.chance) {
      for (const Move move : legal()) all.push_back(static_cast<float>(position.probability(move)));
    }
    return all;
  }

  [[nodiscard]] std::vector<AnyMove> legal_moves() const override {
    std::vector<AnyMove> names;
    for (const Move move : legal()) names.push_back(spec_->name(position, move));
    return names;
  }

  [[nodiscard]] int action(const AnyMove& move) const override {
    return spec_->action(position, spec_->legal_move(position, move));
  }

  [[nodiscard]] AnyMove move_of(int action) const override {
    const MoveList<Move> moves = legal();
    const bool chance = is_chance();
    for (int place = 0; place < std::ssize(moves); ++place) {
      if (action == (chance ? place : spec_->action(position, moves[place])))
        return spec_->name(position, moves[place]);
    }
    throw Error("the action " + std::to_string(action) + " is not legal here");
  }

  void play(const AnyMove& move) override { play_legal(spec_->legal_move(position, move)); }

  void play_legal(Move move) {
    if constexpr (Spec::at_run_time) {  // Such a game may throw half way.
      G next = position;
      play_on(next, move);
      position = std::move(next);
    } else {
      play_on(position, move);
    }
    opening.moves.push_back(move);
  }

  [[nodiscard]] std::vector<AnyMove> history() const override {
    std::vector<AnyMove> names;
    G earlier = start_of(spec_->encoder, opening.start);
    for (const Move move : opening.moves) {
      names.push_back(spec_->name(earlier, move));
      earlier.play(move);
    }
    return names;
  }

  void encode(float* planes, float* globals) const override {
    const Layout shape = layout();
    EncodedPosition input;
    input.encode(spec_->encoder, position, shape);
    input.unpack({planes, shape.planes * shape.points()}, std::span(globals, shape.globals));
  }

  [[nodiscard]] std::string text() const override {
    std::string drawn = spec_->picture ? spec_->picture(position) : "";
    if (!drawn.empty()) return drawn;
    return layout().game + " after " + std::to_string(opening.moves.size()) + " moves";
  }

  [[nodiscard]] std::shared_ptr<void> object() const override {
    if constexpr (Spec::at_run_time) return position.state().object();
    return nullptr;
  }

 private:
  [[nodiscard]] MoveList<Move> legal() const {
    MoveList<Move> moves;
    if (!position.outcome()) position.legal_moves(moves);
    return moves;
  }

  void play_on(G& played, Move move) {
    if constexpr (trait_flags<G>.rewards) {
      const int mover = played.to_move();
      const Numbers gains = spec_->numbers(played.play(move), mover);
      for (std::size_t player = 0; player < gains.size(); ++player)
        rewards_[player] += gains[player];
    } else {
      played.play(move);
    }
  }

  const Spec* spec_;
  std::array<double, player_count<G>> rewards_{};
};

}  // namespace hornbeam::python
