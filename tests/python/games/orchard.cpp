// A game for one player with large rewards, which ./run test-python builds into the wheel in the
// way that the manual gives for a game of one's own.
#include "python/core/game_of.hpp"

namespace {

/// Each day the player picks all the fruit, or waits for the weather, which triples the fruit or
/// spoils it. Waiting pays on all days but the last.
struct Orchard {
  using Move = int;
  enum : Move { pick, wait, sun, frost };
  static constexpr int days = 4;
  static constexpr float first_fruit = 1000;

  int day = 0;
  float fruit = first_fruit;
  bool waiting = false;

  [[nodiscard]] static int to_move() { return 0; }
  [[nodiscard]] bool is_chance() const { return waiting; }
  [[nodiscard]] static float probability(Move weather) { return weather == sun ? 0.75f : 0.25f; }

  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    moves.push_back(waiting ? sun : pick);
    moves.push_back(waiting ? frost : wait);
  }

  float play(Move move) {
    waiting = move == wait;
    if (waiting) return 0;
    ++day;
    const float picked = move == pick ? fruit : 0;
    fruit = move == sun ? 3 * fruit : first_fruit;
    return picked;
  }

  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    return day == days ? std::optional(hornbeam::Outcome{}) : std::nullopt;
  }
};

}  // namespace

template <>
struct hornbeam::GameTraits<Orchard>
    : hornbeam::Traits<hornbeam::TraitFlags{.rewards = true, .chance = true}, hornbeam::Returns> {};

namespace {

struct OrchardEncoder {
  using Game = Orchard;

  static hornbeam::Layout layout() {
    return {.game = "orchard", .width = 1, .height = 1, .planes = 2 + Orchard::days, .actions = 2};
  }
  static void encode(const Orchard& game, hornbeam::Input input) {
    input.fill(0, std::log(game.fruit / Orchard::first_fruit));
    input.fill(1, game.waiting ? 1 : 0);
    if (game.day < Orchard::days) input.fill(2 + game.day);
  }
  static int action(const Orchard& /*game*/, Orchard::Move move) { return move; }
};

const hornbeam::python::Registration<OrchardEncoder> orchard;

}  // namespace
