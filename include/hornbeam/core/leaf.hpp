#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/leaf_notes.hpp"
#include "hornbeam/core/number_text.hpp"

namespace hornbeam {

namespace detail {

class Team;

}  // namespace detail

/// Where an evaluator writes what it thinks of one position. A view: copies share the storage.
template <class G>
class Result {
 public:
  using Move = typename G::Move;

  Result(std::span<const Move> moves, std::span<float> priors, std::span<std::byte> payload,
         ValueOf<G>& value, detail::LeafNotes<G>& notes)
      : moves_(moves), priors_(priors), payload_(payload), value_(&value), notes_(&notes) {}

  /// The legal moves, in the game's order. Never empty.
  [[nodiscard]] std::span<const Move> moves() const { return moves_; }
  /// One weight for each move: probabilities, not logits. The search scales them to sum to 1.
  /// Those of a chance event are ignored, unless the game has the trait `learned_chance`.
  [[nodiscard]] std::span<float> priors() const { return priors_; }
  /// For the player to move in the position.
  [[nodiscard]] ValueOf<G>& value() const { return *value_; }
  /// Room for bulky outputs that the tree keeps but does not read, such as ownership of the board.
  /// Not aligned, so copy in and out with `memcpy`. Zeroed at first, and empty unless the search
  /// asked for it.
  [[nodiscard]] std::span<std::byte> payload() const { return payload_; }

  /// With the trait `learned_dynamics`: the reward of the move that led here, for the player who
  /// made it, and the discount of all that follows, from -1 to 1. They start as the game's reward,
  /// or 0, and the value model's discount. At the root they are ignored.
  [[nodiscard]] ValueOf<G>& reward() const { return learned_transition().reward; }
  [[nodiscard]] float& discount() const { return learned_transition().discount; }

  /// Says that best play ends in this outcome, after so many more moves if that is known. It sets
  /// the value, and the priors are then needed only at the root.
  void set_exact(const typename ValuesOf<G>::Outcome& outcome,
                 std::optional<int> moves_left = std::nullopt) const {
    value() = notes_->set_exact(outcome, moves_left);
  }

  /// For the library; not part of the stable interface.
  [[nodiscard]] detail::LeafNotes<G>& notes() const { return *notes_; }

 private:
  [[nodiscard]] auto& learned_transition() const {
    static_assert(detail::OptsInToDynamics<G> && detail::HasReturns<ValuesOf<G>>,
                  "an evaluator gives rewards only in a game with the trait `learned_dynamics`, "
                  "whose value model is Returns, ZeroSumReturns or PlayerReturns");
    return notes_->arrival.transition;
  }

  std::span<const Move> moves_;
  std::span<float> priors_;
  std::span<std::byte> payload_;
  ValueOf<G>* value_;
  detail::LeafNotes<G>* notes_;
};

namespace detail {

struct LeafPlace {
  std::size_t row = 0;
  std::size_t depth = 0;
  std::uint64_t seed = 0;
};

enum class Answer { later, now, from_cache };

/// Says that a leaf's evaluator may play on the position itself, if it can undo that.
inline constexpr struct Lend {
} lend;

}  // namespace detail

/// A position that awaits evaluation. It lives only during `encode`.
template <class G>
class Leaf : public Result<G> {
 public:
  Leaf(const G& position, Result<G> result, detail::LeafPlace place, detail::Answer& answer)
      : Result<G>(result), position_(&position), place_(place), answer_(&answer) {}
  Leaf(detail::Lend /*tag*/, G& position, Result<G> result, detail::LeafPlace place,
       detail::Answer& answer)
      : Leaf(position, result, place, answer) {
    if constexpr (detail::OptsInToUndo<G>) lent_ = &position;
  }

  [[nodiscard]] const G& position() const { return *position_; }

  /// The position, to play on, as a rollout or a quiescence search does. In a game with the trait
  /// `undo` it is `position()` itself, so a search copies nothing, and every move must be undone
  /// before the evaluator returns. In any other it is a copy, which the first call makes.
  [[nodiscard]] G& scratch() const {
    if (lent_ == nullptr && !copy_) copy_.emplace(*position_);
    G& playable = lent_ != nullptr ? *lent_ : *copy_;
    if constexpr (detail::OptsInToUndo<G>) {
      position_ = &playable;
      if (!key_when_lent_) key_when_lent_ = key();
    }
    return playable;
  }

  /// Where in the batch the input belongs. Rows count up from 0; one that was answered on the spot
  /// is given out again.
  [[nodiscard]] std::size_t row() const { return place_.row; }
  /// The number of moves from the root.
  [[nodiscard]] std::size_t depth() const { return place_.depth; }
  [[nodiscard]] bool is_root() const { return place_.depth == 0; }
  /// For rollouts and random symmetries. It follows from the search's seed and the leaf's place in
  /// the tree, not from its place in the batch.
  [[nodiscard]] std::uint64_t seed() const { return place_.seed; }

  /// With the trait `learned_dynamics`: what the evaluator stored in the position before this one,
  /// and the move that led here. The root has neither, and its `position()` is the way in.
  [[nodiscard]] std::span<const std::byte> parent_payload() const {
    return arrival().parent_payload;
  }
  [[nodiscard]] typename G::Move move() const { return arrival().move; }

  /// Says that `priors()` and `value()` are filled already, so the leaf needs no row.
  void answer_now() const { *answer_ = detail::Answer::now; }
  /// The same, but counted as a cache hit and not as an evaluation.
  void answer_from_cache() const { *answer_ = detail::Answer::from_cache; }
  /// `set_exact` and `answer_now`, with uniform priors unless some are written. Returns the value.
  ValueOf<G> answer_exact(const typename ValuesOf<G>::Outcome& outcome,
                          std::optional<int> moves_left = std::nullopt) const {
    this->set_exact(outcome, moves_left);
    answer_now();
    return this->value();
  }
  [[nodiscard]] bool answered() const { return *answer_ != detail::Answer::later; }

  /// Throws if the evaluator has plainly left moves on the search's position. For the search.
  void check_restored() const {
    if (!key_when_lent_) return;
    MoveList<typename G::Move> now;
    position_->legal_moves(now);
    if (key() == *key_when_lent_ && std::ranges::equal(now, this->moves())) return;
    throw Error("the evaluator did not undo all the moves that it played on `leaf.scratch()`");
  }

 private:
  [[nodiscard]] const auto& arrival() const {
    static_assert(detail::OptsInToDynamics<G>,
                  "`parent_payload` and `move` need a game with the trait `learned_dynamics`");
    return this->notes().arrival;
  }

  [[nodiscard]] std::uint64_t key() const {
    if constexpr (detail::OptsInToKey<G>) return position_->transposition_key();
    return position_->to_move();
  }

  mutable const G* position_;
  G* lent_ = nullptr;
  mutable std::optional<std::uint64_t> key_when_lent_;
  mutable std::optional<G> copy_;
  detail::LeafPlace place_;
  detail::Answer* answer_;
};

namespace detail {

[[noreturn]] inline void throw_bad_result(std::size_t row, std::string_view what) {
  throw GameFault("the evaluator's result in row " + std::to_string(row) + " has " +
                  std::string(what))
      .in_row(row);
}

/// In lanes, since a compiler may not reorder one running sum into vector form. `least` is at most
/// 0.
inline std::pair<float, float> sum_and_least(std::span<const float> numbers) {
  constexpr std::size_t lanes = 4;
  std::array<float, lanes> sums{};
  std::array<float, lanes> least{};
  const auto take = [&](std::size_t lane, float number) {
    sums[lane] += number;
    least[lane] = number < least[lane] ? number : least[lane];
  };
  for (; numbers.size() >= lanes; numbers = numbers.subspan(lanes)) {
    for (std::size_t lane = 0; lane < lanes; ++lane) take(lane, numbers[lane]);
  }
  for (const float number : numbers) take(0, number);
  return {sums[0] + sums[1] + sums[2] + sums[3],
          std::min({least[0], least[1], least[2], least[3]})};
}

template <class G>
void check_transition([[maybe_unused]] const LeafNotes<G>& notes,
                      [[maybe_unused]] std::size_t row) {
  if constexpr (OptsInToDynamics<G> && HasReturns<ValuesOf<G>>) {
    const auto& [reward, discount] = notes.arrival.transition;
    if (const std::string fault = reward_fault(notes.model_or_default(), reward); !fault.empty())
      throw_bad_result(row, fault);
    if (!(std::abs(discount) <= 1))
      throw_bad_result(row, "the discount " + number_text(discount) + ", not one from -1 to 1");
  }
}

/// Throws unless the result is fit for a tree or a cache. Returns the sum of the priors, which it
/// makes uniform where none are needed and none are given.
template <class G>
float check_result(const Result<G>& result, std::size_t row) {
  const LeafNotes<G>& notes = result.notes();
  if (!is_finite(result.value())) throw_bad_result(row, "a value that is NaN, infinite or unset");
  if (notes.model != nullptr) {
    const ValueOf<G> value = notes.model->of_evaluation(result.value(), notes.player);
    if (!is_in_range(*notes.model, value, notes.player))
      throw_bad_result(row, range_fault(*notes.model, value, notes.player));
  }
  check_transition(notes, row);
  const auto [sum, least] = sum_and_least(result.priors());
  if (std::isnormal(sum) && least >= 0) return sum;
  if ((OptsInToChance<G> && notes.chance) || (notes.exact && sum == 0 && least == 0)) {
    std::ranges::fill(result.priors(), 1.0f);
    return static_cast<float>(result.priors().size());
  }
  if (!std::isfinite(sum)) throw_bad_result(row, "a prior that is NaN or infinite");
  if (least < 0) throw_bad_result(row, "a negative prior; give probabilities, not logits");
  throw_bad_result(row, "no positive prior");
}

/// The storage behind a batch's results. It only grows, so a reused batch allocates nothing.
template <class G>
class Rows {
 public:
  /// The value starts as NaN, so that a row which the evaluator skips is noticed.
  Result<G> push(std::span<const typename G::Move> moves, std::size_t payload_bytes,
                 const LeafNotes<G>& notes = {}) {
    if (size_ == rows_.size()) rows_.emplace_back();
    Row& row = rows_[size_];
    row.moves.assign(moves.begin(), moves.end());
    row.priors.assign(moves.size(), 0);
    row.payload.assign(payload_bytes, std::byte{});
    Floats<ValueOf<G>> unset;
    unset.fill(NAN);
    row.value = std::bit_cast<ValueOf<G>>(unset);
    row.notes = notes;
    return (*this)[size_++];
  }

  void truncate(std::size_t size) { size_ = size; }
  [[nodiscard]] std::size_t size() const { return size_; }

  Result<G> operator[](std::size_t index) {
    Row& row = rows_[index];
    return {row.moves, row.priors, row.payload, row.value, row.notes};
  }

 private:
  struct Row {
    std::vector<typename G::Move> moves;
    std::vector<float> priors;
    std::vector<std::byte> payload;
    ValueOf<G> value{};
    LeafNotes<G> notes{};
  };

  std::vector<Row> rows_;
  std::size_t size_ = 0;
};

}  // namespace detail

/// The results that `evaluate` must fill, one for each row of the batch.
template <class G>
class Results {
 public:
  explicit Results(detail::Rows<G>& rows, detail::Team* team = nullptr)
      : rows_(&rows), team_(team) {}

  [[nodiscard]] std::size_t size() const { return rows_->size(); }
  Result<G> operator[](std::size_t row) const { return (*rows_)[row]; }

  /// The caller's other threads, or null. For the library's evaluators; not part of the stable
  /// interface.
  [[nodiscard]] detail::Team* team() const { return team_; }

 private:
  detail::Rows<G>* rows_;
  detail::Team* team_;
};

}  // namespace hornbeam
