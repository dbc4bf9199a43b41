#include "hornbeam/eval/uniform.hpp"
#include "hornbeam/play/go/tree_ownership.hpp"

#include "boards.hpp"
#include "engines/go/search/evaluators.hpp"
#include "support/catch.hpp"

namespace player_tests {
using namespace hornbeam;
using go::Color;
using go::Position;

AnyEvaluator<Position> built_in() {
  return go_engine::Evaluators(go_engine::Options{}).model({}).evaluator;
}

std::uint64_t kept_visits(go::Player& player, const Position& position) {
  return player.analyze(position, {.visits = 1}).visits;
}

/// Black plays, and White passes, until Black passes too.
Position finished_by_black(Position position, bool capture_dead = false) {
  go::Player player(built_in());
  for (int turn = 0; turn < 30; ++turn) {
    const go::Move move =
        player.choose(position, {.visits = 100}, {.capture_dead = capture_dead}).best_move;
    if (move.is_pass()) return position;
    position.play_checked({Color::black, move});
    play_text(position, "pass");
  }
  FAIL("Black never passed");
  return position;
}

TEST_CASE("the tree is kept along the game, and only there") {
  go::Player player(UniformEvaluator{});
  Position position({.width = 4, .height = 4});
  const auto report = player.analyze(position, {.visits = 500});
  position.play_checked({Color::black, report.best_move});
  REQUIRE(kept_visits(player, position) == report.moves[0].visits);
  REQUIRE(report.moves[0].visits > 10);
  SECTION("komi") { position.set_komi(0.5f); }
  SECTION("rules") { position.set_rules(go::parse_rules("chinese")); }
  SECTION("size") { position = Position({.width = 4, .height = 5}); }
  SECTION("turn") { position.set_to_move(Color::black); }
  CHECK(kept_visits(player, position) == 1);
}

/// Counts the roots that it evaluates. Below the root it prefers the first move, and there the
/// last.
struct RootCounter {
  using Inputs = std::vector<bool>;
  int* roots;

  static std::uint64_t fingerprint() { return 1; }
  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static void encode(const Leaf<Position>& leaf, Inputs& is_root) {
    is_root[leaf.row()] = leaf.is_root();
  }
  void evaluate(Inputs& is_root, Results<Position> results) const {
    for (std::size_t row = 0; row < results.size(); ++row) {
      const std::span<float> priors = results[row].priors();
      std::ranges::fill(priors, 1.0f);
      priors[is_root[row] ? priors.size() - 2 : 0] = 100;
      results[row].value() = {};
      *roots += is_root[row] ? 1 : 0;
    }
  }
};

TEST_CASE("a root is evaluated once, and a kept one gets the priors of a root") {
  int roots = 0;
  go::Player player(RootCounter{&roots});
  Position position({.width = 9, .height = 9});
  position.play(player.choose(position, {.visits = 20}).best_move);
  CHECK(roots == 1);
  const auto report = player.analyze(position, {.visits = 200});
  CHECK(roots == 2);
  CHECK(report.best_move == go::Move::at(7, 8));
  CHECK(report.counters.evaluations < 195);
}

TEST_CASE("a filter holds for each player to its own depth") {
  go::MoveFilter filter;
  filter.allow(Color::white, std::array{go::Move::at(0, 0), go::Move::at(1, 1)}, 4);
  filter.avoid(Color::black, std::array{go::Move::pass()}, 3);
  Position position({.width = 3, .height = 3});
  position.filter_lines(filter);
  CHECK(go::allowed_moves(position, filter).size() == 9);
  std::vector<std::size_t> counts;
  for (const char* move : {"C1", "A3", "B1", "B2", "C2"}) {
    position.play(parse_move(position, move));
    MoveList<go::Move> moves;
    position.legal_moves(moves);
    counts.push_back(moves.size());
  }
  CHECK(counts == std::vector<std::size_t>{2, 7, 1, 6, 5});
  CHECK_THROWS_AS(filter.avoid(Color::black, std::array{go::Move::at(19, 0)}, 1), Error);
}

TEST_CASE("a search of some moves does not decide a later search of all") {
  go::Player player(built_in());
  const Position position({.width = 9, .height = 9});
  const go::Move corner = go::Move::at(0, 0);
  player.analyze(position, {.visits = 50}, {.moves = {corner}});
  CHECK(player.analyze(position, {.visits = 1}, {.moves = {corner}}).visits == 50);
  CHECK(player.choose(position, {.visits = 50}).best_move != corner);
}

TEST_CASE("a move that is taken back keeps the tree") {
  go::Player player(UniformEvaluator{});
  Position position({.width = 4, .height = 4});
  position.play_checked({Color::black, player.analyze(position, {.visits = 100}).best_move});
  const std::uint64_t kept = kept_visits(player, position);
  player.analyze(position, {.visits = kept + 50});
  Position earlier = position;
  earlier.undo();
  CHECK(kept_visits(player, earlier) == 100);
  CHECK(kept_visits(player, position) == kept + 50);
}

TEST_CASE("the score utility is centred on the expected score") {
  const auto white_leads = [](const Leaf<Position>& leaf) {
    const float score = leaf.position().color_to_move() == Color::white ? 30 : -30;
    return go::Value{.score_mean = score, .score_mean_sq = 900};
  };
  go::Player player(white_leads);
  const go::Values centred{.center = 24, .board_scale = 9};
  CHECK_THAT(
      player.analyze(Position({.width = 9, .height = 9}), {.visits = 5}).utility,
      near(centred.of_evaluation({.score_mean = -30, .score_mean_sq = 900}, 0).utility, 1e-4));
}

TEST_CASE("ownership over the tree weighs the root by a visit and children by squared visits") {
  // Each position gives its black stones to Black and nothing to anyone else.
  const auto stones = [](const Leaf<Position>& leaf) {
    const Position& position = leaf.position();
    for (std::size_t i = 0; i < leaf.payload().size(); ++i) {
      if (position.at(go::Move::at(i % 5, i / 5)) != Color::black) continue;
      leaf.payload()[i] = go::pack_ownership(position.color_to_move() == Color::black ? 1 : -1);
    }
    return go::Value{};
  };
  go::Player player(stones);
  const std::vector moves{go::Move::at(4, 3), go::Move::at(3, 3)};
  const auto report = player.analyze(Position({.width = 5, .height = 5}), {.visits = 6, .batch = 1},
                                     {.moves = moves, .ownership = true});
  REQUIRE(report.moves[0].visits == 3);
  const int index = report.best_move.index(5, 5);
  const double share = 5.0 / 6 * 9 / (9 + 4);
  const auto for_white = go::tree_ownership(player.search().root(), Color::white);
  CHECK_THAT(for_white.mean[index], near(-share, 1e-5));
  CHECK_THAT(for_white.stdev[index], near(std::sqrt(share - share * share), 1e-5));
  CHECK(for_white.mean[24] == 0);
}

TEST_CASE("a settled game is passed under every preset, by the winner and the loser") {
  for (const go::detail::Preset& preset : go::detail::presets) {
    for (const float komi : {-9.5f, 9.5f}) {
      CAPTURE(preset.name, komi);
      const Position position = board_from({"..X.XO.O..", "XXXXXOOOOO", "...XXOO...", "...XXOO..."},
                                           std::string(preset.name).c_str(), komi);
      CHECK(finished_by_black(position).move_count() == 0);
    }
  }
}

TEST_CASE("dead stones are captured where the rules or the controller need it") {
  const std::vector<std::string> rows{".X..XO.O.", "XX.OXOOOO", ".X..XO.O."};
  const go::Move dead = go::Move::at(3, 1);
  CHECK(finished_by_black(board_from(rows, "tromp-taylor")).at(dead) != Color::white);
  CHECK(finished_by_black(board_from(rows, "chinese"), true).at(dead) != Color::white);
  CHECK(finished_by_black(board_from(rows, "japanese"), true).at(dead) != Color::white);
  // Random games cannot see that each stone inside one's own territory costs a point.
  const auto counting = [](const Leaf<Position>& leaf) {
    const float sign = leaf.position().color_to_move() == Color::black ? 1 : -1;
    float lead = 12;
    for (int i = 0; i < 27; ++i) {
      lead -= leaf.position().at(go::Move::at(i % 9, i / 9)) == Color::black ? 1 : 0;
      if (!leaf.payload().empty()) leaf.payload()[i] = go::pack_ownership(i % 9 < 5 ? sign : -sign);
    }
    return go::Value{sign * 0.9f, 0, sign * lead, lead * lead, sign * lead};
  };
  go::Player player(counting);
  CHECK(player.choose(board_from(rows, "japanese"), {.visits = 100}).best_move.is_pass());
}

TEST_CASE("the last dame is taken before a pass, also in a game that is won without it") {
  const char* rules = GENERATE("tromp-taylor", "chinese", "japanese");
  Position position = board_from({".X.XXO.O.", "XXXX.OOOO", ".X.XXO.O."}, rules, -20.5f);
  position.play_checked({Color::white, go::Move::pass()});
  CHECK(finished_by_black(position).at(go::Move::at(4, 1)) == Color::black);
}

TEST_CASE("a game ends even if the evaluator knows nothing") {
  go::Player player(UniformEvaluator{});
  Position position({.width = 5, .height = 5});
  while (!position.game_over() && position.move_count() < 1000) {
    position.play_checked(
        {position.color_to_move(), player.choose(position, {.visits = 60}).best_move});
  }
  CHECK(position.game_over());
}

TEST_CASE("with no time at all a legal move comes back") {
  go::Player player(built_in());
  const Position position({.width = 7, .height = 7});
  const go::Move move = player.choose(position, {.time = Seconds(0)}).best_move;
  CHECK((position.is_legal(move) && !move.is_pass()));
}

TEST_CASE("a choice by the clock reports the work of all its runs") {
  go::Player player(built_in());
  const auto report = player.choose(Position({.width = 7, .height = 7}), {.time = Seconds(0.1)});
  CHECK(report.counters.playouts() + 1 == report.visits);  // The root's evaluation precedes them.
}

}  // namespace player_tests
