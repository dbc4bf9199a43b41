// Does the search choose well, and report what it did?

#include <algorithm>
#include <array>
#include <cmath>

#include "games.hpp"

namespace {

/// Move 1 keeps the turn, and whoever makes the second move of the game wins.
struct ExtraTurn {
  using Move = int;

  int played = 0;
  int player = 0;

  [[nodiscard]] int to_move() const { return player; }
  static void legal_moves(hornbeam::MoveList<Move>& moves) {
    moves.push_back(0);
    moves.push_back(1);
  }
  void play(Move move) {
    if (++played == 1 && move == 0) player ^= 1;
  }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    if (played < 2) return std::nullopt;
    return hornbeam::Outcome::won_by(player);
  }
};

/// One player enters three digits, and scores for each that is right.
struct Lock {
  using Move = int;

  int entered = 0;
  int right = 0;

  static int to_move() { return 0; }
  static void legal_moves(hornbeam::MoveList<Move>& moves) {
    for (int digit = 0; digit < 4; ++digit) moves.push_back(digit);
  }
  void play(Move digit) { right += digit == 3 - entered++ ? 1 : 0; }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    if (entered < 3) return std::nullopt;
    return hornbeam::Outcome{.player = 0, .value = static_cast<float>(right) / 3};
  }
};

/// A draw by repetition, as it were: over, but with moves left.
struct Stalled : Corridor {
  int played = 0;

  void play(Move move) {
    Corridor::play(move);
    ++played;
  }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    if (played % 3 != 0) return std::nullopt;
    return hornbeam::Outcome::draw();
  }
};

}  // namespace

template <>
struct hornbeam::GameTraits<Stalled> {
  using Values = WdlValues;
};

TEST_CASE("both rules solve Nim") {
  const int stones = GENERATE(5, 6, 7, 9, 10);
  Search puct{Nim{stones}};
  CHECK(puct.run(UniformEvaluator{}, {.visits = 5000}).best_move == stones % 4);
  Search uct{Nim{stones}, {}, hornbeam::Uct{}};
  const auto report = uct.run(hornbeam::RolloutEvaluator{}, {.visits = 5000});
  CHECK(report.best_move == stones % 4);
  CHECK(report.moves.front().value > 0.5);
}

TEST_CASE("undo and copying give the same search") {
  Search copying{Nim{30}};
  Search undoing{NimWithUndo{{30}}};
  for (int move = 0; move < 3; ++move) {
    const auto expected = copying.run(hornbeam::RolloutEvaluator{}, {.visits = 2000});
    const auto report = undoing.run(hornbeam::RolloutEvaluator{}, {.visits = 2000});
    REQUIRE(visits_of(report) == visits_of(expected));
    copying.advance(expected.best_move);
    undoing.advance(report.best_move);
  }
}

TEST_CASE("the sign follows the player to move, not the depth") {
  Search search{ExtraTurn{}};
  const auto report = search.run(UniformEvaluator{}, {.visits = 200});
  CHECK(report.best_move == 1);
  CHECK(report.moves[0].value > 0.9);
  CHECK(report.moves[1].value <= 0);
}

TEST_CASE("a one-player puzzle is solved") {
  Search search{Lock{}, {}, hornbeam::Uct{}};
  const auto report = search.run(hornbeam::RolloutEvaluator{}, {.visits = 3000});
  CHECK(report.moves.front().line == std::vector{3, 2, 1});
}

TEST_CASE("a win at once is preferred to a move with more visits") {
  Search search{Nim{3}, {}, hornbeam::Uct{}};
  const auto report = search.run(UniformEvaluator{}, {.visits = 4});
  CHECK(report.best_move == 3);
  CHECK(report.moves.front().game_over);
  CHECK(report.moves.front().own_utility == 1);
}

TEST_CASE("a finished game has a value and no move") {
  Search search{Nim{0}};
  const auto report = search.run(UniformEvaluator{}, {});
  CHECK(report.stop_reason == StopReason::game_over);
  CHECK(report.moves.empty());
  CHECK(report.value == -1);
  CHECK_THROWS_WITH(search.advance(1), mentions("the game is over"));
  CHECK_THROWS_WITH(search.sample_move(1), mentions("the game is over"));
}

TEST_CASE("play_on searches a finished root, and values carry draws and length") {
  Search search{Stalled{}, {.play_on = true}};
  search.set_values({.draw_score = -0.5f});
  const auto report = search.run(UniformEvaluator{}, {.visits = 1000});
  REQUIRE(report.visits == 1000);
  CHECK_THAT(report.value.draw, near(0.997, 1e-6));
  CHECK_THAT(report.value.moves_left, near((1 + 2 + 997 * 3) / 1000.0, 1e-5));
  CHECK_THAT(report.utility, near(-0.4985, 1e-6));
}

TEST_CASE("a rollout counts its moves as the tree would") {
  const auto found = hornbeam::evaluate(hornbeam::RolloutEvaluator{}, std::vector{Stalled{}});
  CHECK(found[0].value.draw == 1);
  CHECK(found[0].value.moves_left == 3);
}

TEST_CASE("the report adds up") {
  Search search{SyntheticGame{.actions = 40}};
  const auto report = search.run(SyntheticEvaluator{}, {.visits = 500, .batch = 8});
  std::uint64_t visits = 1;
  double priors = 0;
  double value = report.own_utility;
  for (const auto& move : report.moves) {
    visits += move.visits;
    priors += move.prior;
    value += move.value * static_cast<double>(move.visits);
    CHECK(move.line.front() == move.move);
    CHECK(move.own_utility.has_value() == (move.visits > 0));
    if (move.visits > 0) CHECK_THAT(move.score - move.prior_bonus, near(move.utility, 1e-6));
  }
  CHECK(visits == 500);
  CHECK_THAT(priors, near(1, 1e-3));
  CHECK_THAT(value / 500, near(report.value, 1e-6));
  CHECK(report.counters.evaluations == 500);
  CHECK(report.counters.mean_batch() > 3);
  CHECK(report.counters.mean_batch() <= 8);
  CHECK(report.moves.front().line.size() > 2);
}

TEST_CASE("a position may have very many moves") {
  Search search{Corridor{.width = 70'000}};
  const auto favours_last = [](const hornbeam::Leaf<Corridor>& leaf) {
    leaf.priors().back() = 1e6;
    return 0.0f;
  };
  const auto report = search.run(favours_last, {.visits = 5});
  CHECK(report.best_move == 69'999);
  CHECK(report.moves.size() == 70'000);
}

TEST_CASE("a restricted root keeps to its moves, with or without a tree") {
  Search search{SyntheticGame{.actions = 30}};
  const auto worst = search.run(SyntheticEvaluator{}, {.visits = 300}).moves.back().move;
  search.restrict_root({worst});
  CHECK(search.run(SyntheticEvaluator{}, {.visits = 1}).best_move == worst);
  const auto report = search.run(SyntheticEvaluator{}, {.visits = 400});
  REQUIRE(report.moves.size() == 1);
  CHECK(report.moves.front().visits >= 100);

  search.reset(search.position());
  search.restrict_root({worst});
  CHECK(search.report().best_move == worst);
  CHECK(search.run(SyntheticEvaluator{}, {.visits = 50}).moves.front().visits == 49);
  search.restrict_root({});
  CHECK(search.report().moves.size() > 10);
  CHECK_THROWS_WITH(search.restrict_root({30}), mentions("not legal"));
}

TEST_CASE("other priors steer a root and keep its tree, until it changes") {
  Search search{Corridor{.width = 4}};
  search.run(UniformEvaluator{}, {.visits = 9});
  search.set_root_priors({0, 0, 5, 0});
  const auto report = search.run(UniformEvaluator{}, {.visits = 29});
  CHECK(report.best_move == 2);
  CHECK(report.moves.front().prior == 5);
  CHECK(report.counters.evaluations <= 20);
  CHECK_THROWS_WITH(search.set_root_priors({1, 1}), mentions("legal moves"));
  CHECK_THROWS_WITH(search.set_root_priors({1, 1, -1, 1}), mentions("at least 0"));
  search.advance(2);
  CHECK(search.report().moves.front().prior == 0.25f);
}

TEST_CASE("root noise follows the seed and reaches a reused root") {
  const auto priors = [](std::uint64_t seed, float fraction) {
    Search search{Corridor{.width = 20}, {.seed = seed, .noise = {.fraction = fraction}}};
    search.advance(search.run(UniformEvaluator{}, {.visits = 200}).best_move);
    std::vector<float> by_move(20);
    for (const auto& move : search.report().moves) by_move[move.move] = move.prior;
    return by_move;
  };
  const auto noisy = priors(1, 0.25f);
  CHECK(noisy == priors(1, 0.25f));
  CHECK(noisy != priors(2, 0.25f));
  CHECK(priors(1, 0) == priors(2, 0));
  CHECK(*std::min_element(noisy.begin(), noisy.end()) >= 0.75f / 20 * 0.999f);
  double sum = 0;
  for (const float prior : noisy) sum += prior;
  CHECK_THAT(sum, near(1, 1e-3));
}

TEST_CASE("moves are sampled in proportion to a power of their visits") {
  const double temperature = GENERATE(0.5, 1.0);
  Search search{SyntheticGame{.actions = 6}, {}, hornbeam::Puct{.c_init = 8}};
  const auto report = search.run(SyntheticEvaluator{}, {.visits = 100});
  CHECK(search.sample_move(0) == report.best_move);
  std::array<double, 6> drawn{};
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    search.set_options({.seed = seed});
    drawn[search.sample_move(temperature)] += 1.0 / 2000;
  }
  double sum = 0;
  for (const auto& move : report.moves) sum += std::pow(move.visits, 1 / temperature);
  for (const auto& move : report.moves) {
    CHECK_THAT(drawn[move.move], near(std::pow(move.visits, 1 / temperature) / sum, 0.04));
  }
}

TEST_CASE("a payload stays with its node") {
  Search search{Nim{20}, {.payload_bytes = 3}};
  const auto notes_stones = [](const hornbeam::Leaf<Nim>& leaf) {
    leaf.payload()[2] = static_cast<std::byte>(leaf.position().stones);
    return 0.0f;
  };
  search.run(notes_stones, {.visits = 100});
  CHECK(search.root().payload()[2] == std::byte{20});
  REQUIRE(search.root().children().size() == 3);
  for (const auto& child : search.root().children()) {
    CHECK(child.payload()[2] == static_cast<std::byte>(20 - child.move()));
  }
}
