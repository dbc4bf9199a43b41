#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "hornbeam/nn/encoding.hpp"

/// A game that the module meets only at run time: a Python class, or C++ in a package of its own.
/// The module has one compiled search for all of them; see run_time_game.hpp.
namespace hornbeam::python {

/// Only the state that listed it knows what it means.
using MoveId = std::int32_t;

/// By the players' numbers. Those that the game lacks have 0.
using PerPlayer = std::array<float, 6>;

/// A move as Python has it: a name, or in a game written in Python, the game's own object.
struct AnyMove {
  std::string text{};
  std::shared_ptr<void> object{};
};

/// One position, with the members that `Game` and `Encoder` describe. Those of a trait are called
/// only if the rules have it. The const members may be called from many threads at once.
class State {
 public:
  virtual ~State() = default;

  [[nodiscard]] virtual std::unique_ptr<State> copy() const = 0;
  /// Returns false, and does nothing, if it has no cheaper way than `copy`.
  virtual bool assign(const State& /*other*/) { return false; }
  /// A copy that remembers nothing of what is played on it.
  [[nodiscard]] virtual std::unique_ptr<State> scratch() const { return copy(); }
  /// Roughly what a copy takes.
  [[nodiscard]] virtual std::size_t bytes() const = 0;

  [[nodiscard]] virtual int to_move() const = 0;
  virtual void legal_moves(MoveList<MoveId>& moves) const = 0;
  /// Returns the rewards.
  virtual PerPlayer play(MoveId move) = 0;
  [[nodiscard]] virtual std::optional<PerPlayer> outcome() const = 0;

  [[nodiscard]] virtual bool is_chance() const = 0;
  [[nodiscard]] virtual float probability(MoveId outcome) const = 0;
  [[nodiscard]] virtual std::uint64_t transposition_key() const = 0;
  [[nodiscard]] virtual std::size_t repetition_distance() const = 0;
  [[nodiscard]] virtual std::uint64_t pattern_key() const = 0;

  virtual void encode(int symmetry, Input input) const = 0;
  [[nodiscard]] virtual std::int64_t action(MoveId move, int symmetry) const = 0;

  /// For messages and pictures. The text of a position may be empty.
  [[nodiscard]] virtual std::string text() const = 0;
  [[nodiscard]] virtual std::string move_text(MoveId move) const = 0;

  // For rules that are written in Python, and so have `has_objects`. Others go by `move_text`.
  [[nodiscard]] virtual std::shared_ptr<void> object() const { return nullptr; }
  [[nodiscard]] virtual std::shared_ptr<void> move_object(MoveId /*move*/) const { return nullptr; }
  [[nodiscard]] virtual std::optional<MoveId> find(const AnyMove& /*move*/) const { return {}; }
};

class Rules {
 public:
  virtual ~Rules() = default;

  Layout layout{};
  ValueLayout values{};
  /// Only `chance`, `transposition_key`, `repetition` and `pattern_key` are read.
  TraitFlags traits{};
  float discount = 1;
  /// Whether playing a move costs so much that a search should keep a state in each node.
  bool keep_states = false;
  bool has_objects = false;

  /// An empty text gives the usual start.
  [[nodiscard]] virtual std::unique_ptr<State> start(std::string_view text) const = 0;
  /// Calls `work`, which asks much of the states, so that a lock need be taken only once.
  virtual void in_one_go(const std::function<void()>& work) const { work(); }
};

}  // namespace hornbeam::python
