#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "hornbeam/core/chance.hpp"

#include "python/core/rules.hpp"

// A position of a game in C++, as a `State`.
namespace hornbeam::python {

/// A move's id is its bytes.
template <class G>
struct IdsByBytes {
  using Move = typename G::Move;

  static void update(const G& /*position*/) {}

  static void list(const G& position, MoveList<MoveId>& ids) {
    MoveList<Move> moves;
    position.legal_moves(moves);
    std::ranges::transform(moves, ids.extend(moves.size()), [](const Move& move) {
      MoveId id = 0;
      std::memcpy(&id, &move, sizeof(Move));
      return id;
    });
  }

  static Move move_of(MoveId id) {
    Move move{};
    std::memcpy(static_cast<void*>(&move), &id, sizeof(Move));
    return move;
  }
};

/// A move's id is its place among the legal moves. They are kept, since a network asks about each.
template <class G>
class IdsByPlace {
 public:
  using Move = typename G::Move;

  void update(const G& position) {
    MoveList<Move> moves;
    if (!position.outcome()) position.legal_moves(moves);
    legal_.assign(moves.begin(), moves.end());
  }

  void list(const G& /*position*/, MoveList<MoveId>& ids) const {
    for (MoveId place = 0; place < std::ssize(legal_); ++place) ids.push_back(place);
  }

  [[nodiscard]] Move move_of(MoveId id) const { return legal_.at(id); }

 private:
  std::vector<Move> legal_;
};

/// Padding, or a float, would let equal moves differ in their bytes.
template <class G, class Move = typename G::Move>
using IdsOf = std::conditional_t<sizeof(Move) <= sizeof(MoveId) &&
                                     std::has_unique_object_representations_v<Move>,
                                 IdsByBytes<G>, IdsByPlace<G>>;

template <class G>
int place_of(const G& position, typename G::Move move) {
  MoveList<typename G::Move> moves;
  position.legal_moves(moves);
  return static_cast<int>(std::ranges::find(moves, move) - moves.begin());
}

/// Stands in for the encoder of a game that has none. Stored games then name a move by its place.
template <class G>
struct NoEncoder {
  using Game = G;

  std::string name;

  [[nodiscard]] Layout layout() const {
    constexpr int most = std::numeric_limits<std::int16_t>::max();
    return {.game = name, .width = 1, .height = 1, .planes = 1, .actions = most};
  }
  void encode(const G& /*position*/, Input /*input*/) const {
    throw Error(name + " has no encoder, which a network needs");
  }
  static int action(const G& position, typename G::Move move) { return place_of(position, move); }
};

/// What all positions of one game refer to.
template <class E>
struct CompiledParts {
  E encoder;
  int actions = 0;
  std::function<std::string(const typename E::Game&)> picture{};
};

template <Encoder E>
class CompiledState final : public State {
 public:
  using G = typename E::Game;

  CompiledState(const CompiledParts<E>& parts, G position)
      : parts_(&parts), position_(std::move(position)) {
    ids_.update(position_);
  }

  [[nodiscard]] std::unique_ptr<State> copy() const override {
    return std::make_unique<CompiledState>(*this);
  }
  bool assign(const State& other) override {
    if (typeid(other) != typeid(CompiledState)) return false;
    *this = static_cast<const CompiledState&>(other);
    return true;
  }
  [[nodiscard]] std::size_t bytes() const override { return sizeof(*this); }

  [[nodiscard]] int to_move() const override { return position_.to_move(); }
  void legal_moves(MoveList<MoveId>& moves) const override { ids_.list(position_, moves); }

  PerPlayer play(MoveId move) override {
    PerPlayer rewards{};
    if constexpr (flags.rewards) {
      const int mover = position_.to_move();
      rewards = per_player(position_.play(ids_.move_of(move)), mover);
    } else {
      position_.play(ids_.move_of(move));
    }
    ids_.update(position_);
    return rewards;
  }

  [[nodiscard]] std::optional<PerPlayer> outcome() const override {
    const auto result = position_.outcome();
    if (!result) return std::nullopt;
    if constexpr (ValuedByPlayer<G>) {
      return per_player(ValuesOf<G>::of_outcome(*result, 0), 0);
    } else {
      return PerPlayer{result->value_for(0), result->value_for(1)};
    }
  }

  [[nodiscard]] bool is_chance() const override {
    if constexpr (flags.chance) return position_.is_chance();
    return false;
  }
  [[nodiscard]] float probability([[maybe_unused]] MoveId outcome) const override {
    if constexpr (flags.chance)
      return static_cast<float>(position_.probability(ids_.move_of(outcome)));
    return 0;
  }
  [[nodiscard]] std::uint64_t transposition_key() const override {
    if constexpr (flags.transposition_key) return position_.transposition_key();
    return 0;
  }
  [[nodiscard]] std::size_t repetition_distance() const override {
    if constexpr (flags.repetition) return position_.repetition_distance();
    return 0;
  }
  [[nodiscard]] std::uint64_t pattern_key() const override {
    if constexpr (flags.pattern_key) return position_.pattern_key();
    return 0;
  }

  void encode([[maybe_unused]] int symmetry, Input input) const override {
    if constexpr (requires { parts_->encoder.encode(position_, symmetry, input); }) {
      parts_->encoder.encode(position_, symmetry, input);
    } else {
      parts_->encoder.encode(position_, input);
    }
  }

  [[nodiscard]] std::int64_t action(MoveId move, int symmetry) const override {
    return action_of(parts_->encoder, position_, ids_.move_of(move), parts_->actions, symmetry);
  }

  [[nodiscard]] std::string text() const override {
    return parts_->picture ? parts_->picture(position_) : "";
  }

  /// Without the trait, a move is called by its action, and an outcome of chance by its place.
  /// Where there are no actions either, a number is called by itself.
  [[nodiscard]] std::string move_text(MoveId id) const override {
    const typename G::Move move = ids_.move_of(id);
    if constexpr (flags.move_text) {
      return position_.move_text(move);
    } else if constexpr (std::is_same_v<E, NoEncoder<G>> && std::is_integral_v<typename G::Move>) {
      return std::to_string(move);
    } else {
      return std::to_string(is_chance_event(position_) ? place_of(position_, move) : action(id, 0));
    }
  }

 private:
  static constexpr TraitFlags flags = trait_flags<G>;

  static PerPlayer per_player(const ValueOf<G>& value, int viewer) {
    PerPlayer all{};
    std::ranges::copy(by_player<G>(value, viewer), all.begin());
    return all;
  }

  const CompiledParts<E>* parts_;
  G position_;
  [[no_unique_address]] IdsOf<G> ids_;
};

}  // namespace hornbeam::python
