#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "unit/nets/katago/files.hpp"

using namespace katago_files;

namespace {

Move mirrored(Move move, int symmetry, int width, int height) {
  if (move.is_pass()) return move;
  const int y = (symmetry & 1) != 0 ? height - 1 - move.y : move.y;
  const int x = (symmetry & 2) != 0 ? width - 1 - move.x : move.x;
  return (symmetry & 4) != 0 && width == height ? Move::at(y, x) : Move::at(x, y);
}

/// What the evaluator makes of one leaf.
struct Probe {
  std::uint64_t key;
  std::vector<float> priors;
};

Probe probe(const katago::Evaluator& evaluator, katago::Evaluator::Inputs& inputs,
            const Position& position, std::size_t depth, std::uint64_t seed = 0) {
  MoveList<Move> moves;
  position.legal_moves(moves);
  hornbeam::detail::Rows<Position> rows;
  auto answer = hornbeam::detail::Answer::later;
  const Leaf<Position> leaf(position, rows.push(moves, 0), {0, depth, seed}, answer);
  evaluator.encode(leaf, inputs);
  evaluator.evaluate(inputs, Results<Position>(rows));
  return {evaluator.cache_key(leaf), {leaf.priors().begin(), leaf.priors().end()}};
}

katago::detail::Globals globals_of(const Position& position,
                                   const katago::EvaluatorOptions& options, std::size_t depth = 0) {
  return katago::detail::View(position, depth, options).globals();
}

}  // namespace

TEST_CASE("a symmetry is the same as evaluating the mirrored game") {
  const katago::Evaluator plain = random_evaluator();
  for (const int height : {6, 4}) {
    const Position start({.width = 6, .height = height});
    const Position position = after(start, "B1 A1 C3 E2 F4");
    for (int symmetry = 0; symmetry < 8; ++symmetry) {
      Position image = start;
      for (const Turn turn : position.history())
        image.play(mirrored(turn.move, symmetry, 6, height));
      const katago::Outputs direct = outputs_of(plain, image);
      const katago::Outputs found = outputs_of(plain.with({.symmetry = symmetry}), position);
      CHECK(found.white_lead == direct.white_lead);
      for (const Move move : legal_moves(position)) {
        const int from = mirrored(move, symmetry, 6, height).index(6, height);
        CHECK_THAT(found.policy[move.index(6, height)], near(direct.policy[from], 1e-6));
        if (!move.is_pass())
          CHECK(found.white_ownership[move.index(6, height)] == direct.white_ownership[from]);
      }
    }
  }
}

TEST_CASE("random symmetries follow the leaf's seed, and hashed ones the position") {
  const Position position = after(empty_board(5, "chinese"), "B1 C3");
  for (const int choice : {katago::random_symmetry, katago::hashed_symmetry}) {
    const katago::Evaluator evaluator = random_evaluator({}, {.symmetry = choice});
    auto inputs = evaluator.make_inputs(1);
    std::set<std::uint64_t> keys;
    std::set<std::vector<float>> priors;
    for (std::uint64_t seed = 0; seed < 64; ++seed) {
      const Probe found = probe(evaluator, inputs, position, 1, seed);
      keys.insert(found.key);
      priors.insert(found.priors);
    }
    CHECK(keys.size() == (choice == katago::random_symmetry ? 8 : 1));
    CHECK(priors.size() == keys.size());
  }
}

TEST_CASE("a search gets the raw outputs, for the player to move, whatever shares its batch") {
  const katago::Evaluator evaluator = random_evaluator({}, {.symmetry = 5});
  const std::vector positions{after(empty_board(9, "japanese"), "E5"),
                              Position({.width = 2, .height = 3}), after(Position(), "Q16 D4")};
  const auto evaluations = evaluate<Position>(evaluator, positions, {.payload_bytes = 361});
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Position& position = positions[i];
    const auto& [moves, priors, value, payload] = evaluations[i];
    const katago::Outputs alone = outputs_of(evaluator, position);
    const float sign = position.color_to_move() == Color::white ? 1 : -1;
    CHECK_THAT(sign * value.win_minus_loss, near(alone.white_win - alone.white_loss, 1e-6));
    CHECK(sign * value.lead == alone.white_lead);
    CHECK((value.no_result > 0) == (i == 0));
    for (std::size_t m = 0; m < moves.size(); ++m) {
      CHECK_THAT(priors[m],
                 near(alone.policy[moves[m].index(position.width(), position.height())], 1e-6));
    }
    std::vector<float> ownership =
        unpack_ownership(std::span(payload).first(ownership_bytes(position)));
    for (float& share : ownership) share *= sign;
    CHECK(distance(ownership, alone.white_ownership) < 0.004);
  }
  CHECK(evaluate<Position>(evaluator, positions)[2].priors == evaluations[2].priors);
  CHECK_THROWS_WITH(evaluate<Position>(evaluator, positions, {.payload_bytes = 81}),
                    mentions("361 bytes, not 81"));
}

TEST_CASE("leaves with one cache key get the same priors, with fresh buffers or used ones") {
  const katago::Evaluator evaluator = random_evaluator({.blocks = "o"}, katago::options_for_play());
  auto used = evaluator.make_inputs(1);
  std::map<std::uint64_t, std::vector<float>> known;
  int hits = 0;
  for (int game = 0; game < 120; ++game) {
    Random random(game);
    Position position =
        empty_board(2 + game % 2, game % 3 == 0 ? "japanese" : "tromp-taylor", game % 5 == 0);
    for (int i = 0; i < 25; ++i) {
      auto fresh = evaluator.make_inputs(1);
      const Probe found = probe(evaluator, game % 4 < 2 ? used : fresh, position, random.below(2));
      const auto [entry, is_new] = known.try_emplace(found.key, found.priors);
      REQUIRE(entry->second == found.priors);
      hits += is_new ? 0 : 1;
      position.play(random_move(position, random, 4));
    }
  }
  CHECK(hits > 100);
}

TEST_CASE("temperature and optimism act on the logits") {
  const katago::Evaluator evaluator = random_evaluator();
  const Position position = empty_board(4, "chinese");
  const katago::Outputs raw = outputs_of(evaluator, position);
  const auto odds = [](const std::vector<float>& policy) {
    return std::log(policy[5] / policy[16]);
  };
  CHECK(std::abs(odds(raw.policy) - odds(raw.policy_optimistic)) > 0.01);
  const katago::Evaluator mixed =
      evaluator.with({.policy_temperature = 2, .optimism = 1, .root_optimism = 0.25f});
  auto inputs = mixed.make_inputs(1);
  CHECK_THAT(odds(probe(mixed, inputs, position, 0).priors),
             near((0.75 * odds(raw.policy) + 0.25 * odds(raw.policy_optimistic)) / 2, 1e-5));
  CHECK_THAT(odds(probe(mixed, inputs, position, 1).priors),
             near(odds(raw.policy_optimistic) / 2, 1e-5));
  CHECK_THROWS_WITH(evaluator.with({.policy_temperature = 0}), mentions("policy_temperature is 0"));
  CHECK_THROWS_WITH(evaluator.with({.symmetry = 8}), mentions("symmetry"));
}

TEST_CASE("passing hacks leave the other moves a twentieth of the prior") {
  const Position position = diagram({"XX", "X."}, "chinese", Color::white);
  int capped = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const katago::Evaluator evaluator =
        random_evaluator({.seed = seed}, {.policy_temperature = 0.03f});
    const float raw = outputs_of(evaluator, position).policy.back();
    const katago::Evaluator hacked =
        evaluator.with({.policy_temperature = 0.03f, .passing_hacks = true});
    CHECK_THAT(outputs_of(hacked, position).policy.back(), near(std::min(raw, 0.95f), 1e-5));
    capped += raw > 0.96f ? 1 : 0;
  }
  CHECK(capped > 0);
}

TEST_CASE("each version scales the same outputs to its own short-term errors") {
  const auto errors = [](int version) {
    // Before version 11 there is only ReLU, and version 12 has more weights, so pairs are compared.
    const katago::Outputs all =
        outputs_of(random_evaluator({.version = version}), empty_board(3, "chinese"));
    return std::pair<double, double>(*all.shortterm_winloss_error, *all.shortterm_score_error);
  };
  CHECK_THAT(errors(10).first, near(std::sqrt(errors(9).first * 0.25), 1e-5));
  CHECK_THAT(errors(10).second, near(std::sqrt(errors(9).second / 10 * 30), 1e-4));
  CHECK_THAT(errors(13).second, near(errors(12).second * std::sqrt(150.0 / 30), 1e-4));
  const double raw = std::log(std::expm1(std::pow(errors(13).second, 2) / 150));
  CHECK_THAT(errors(14).second, near(std::log1p(std::exp(raw / 2)) * std::sqrt(150), 1e-3));
}

TEST_CASE("the fingerprint tells weights and options apart") {
  const katago::Evaluator evaluator = random_evaluator();
  CHECK(random_evaluator().fingerprint() == evaluator.fingerprint());
  CHECK(random_evaluator({.seed = 2}).fingerprint() != evaluator.fingerprint());
  CHECK(evaluator.with({.passing_hacks = true}).fingerprint() != evaluator.fingerprint());
  CHECK_THAT(evaluator.description(), mentions("version 15, 2 blocks of 8 channels"));
}

TEST_CASE("the end of the game is hidden where a pass should not look final") {
  const auto shows_ending = [](const Position& position, const katago::EvaluatorOptions& options,
                               std::size_t depth) {
    const auto globals = globals_of(position, options, depth);
    REQUIRE(globals[0] == globals[14]);
    return globals[14] == 1;
  };
  const Position winning = after(empty_board(5, "tromp-taylor"), "C3 pass");
  const Position losing = after(empty_board(5, "tromp-taylor", 25), "C3 pass");
  CHECK(shows_ending(losing, {}, 0));
  CHECK_FALSE(shows_ending(after(empty_board(5, "chinese"), "C3 pass"), {}, 3));
  CHECK_FALSE(shows_ending(winning, {.conservative_pass = true}, 0));
  CHECK(shows_ending(winning, katago::options_for_play(), 1));
  CHECK_FALSE(shows_ending(losing, {.passing_hacks = true}, 1));
  CHECK(shows_ending(after(empty_board(5, "japanese"), "C3 pass"), katago::options_for_play(), 0));

  const Position passed = after(empty_board(5, "chinese"), "pass C3");
  CHECK(globals_of(passed, {.ignore_pre_root_history = true}, 1)[1] == 0);
  CHECK(globals_of(passed, {.ignore_pre_root_history = true}, 2)[1] == 1);
}

TEST_CASE("komi, draws and playout advantage are seen from the player to move") {
  const katago::EvaluatorOptions options{
      .draw_value = 1, .playout_doubling_advantage = 2, .advantaged = Color::white};
  const auto black = globals_of(empty_board(9, "chinese", 7), options);
  CHECK(black[5] == -7.5f / 20);
  CHECK((black[15] == 1 && black[16] == -1));
  CHECK(globals_of(empty_board(9, "aga-button", 7), options)[5] == -7.0f / 20);
  CHECK(globals_of(after(empty_board(2, "chinese", 300), "A1"), {})[5] == 24.0f / 20);
}

TEST_CASE("a network may ask for pass-alive areas as if suicide were legal") {
  // The stone at A3 touches no black one, so its region is an eye only while suicide is illegal.
  const Position position = diagram({"O.X.X", "..XXX", "XXXXX"}, "chinese");
  CHECK(random_evaluator().features(position).spatial[18].size() == 15);
  CHECK(random_evaluator({.pass_alive_flag = true}).features(position).spatial[19] ==
        std::vector{0});
}

TEST_CASE("profiles describe the players to a human-style network") {
  const auto metadata = [](const std::string& profile, int player) {
    std::vector<float> values(192, 9);
    katago::detail::Metadata(katago::detail::parse_profile(profile)).write(values, player, 81);
    return values;
  };
  const std::vector<float> online = metadata("rank_5k_2d", 1);
  CHECK(std::count(&online[6], &online[40], 1) == 8);
  CHECK(std::count(&online[40], &online[74], 1) == 14);
  CHECK((online[74] == 0.5f && online[79] == 1 && online[153] == 1 && online[191] == 0));
  CHECK_THAT(online[82], near(0.2555468, 1e-6));
  CHECK_THAT(online[86], near(std::log(9.0 / 19), 1e-6));
  CHECK_THAT(online[88], near(std::sin(2 * std::numbers::pi * 18322 / 7), 1e-6));
  const std::vector<float> classic = metadata("proyear_1850", 0);
  CHECK((classic[6] == 1 && classic[7] == 0 && classic[74] == 0 && classic[75] == 1 &&
         classic[156] == 1));
  CHECK(metadata("proyear_2021", 0)[157] == 1);

  const katago::Evaluator human =
      random_evaluator({.metadata = true}, {.root_optimism = 1, .profile = "preaz_20k"});
  const Position position = empty_board(5, "chinese");
  CHECK(outputs_of(human, position).policy ==
        outputs_of(human.with({.profile = "preaz_20k"}), position).policy);
  CHECK(outputs_of(human, position).policy !=
        outputs_of(human.with({.profile = "rank_20k"}), position).policy);
  for (const char* bad : {"", "rank_21k", "rank_5k_", "proyear_1799", "rank_99999999999d"}) {
    CHECK_THROWS_WITH(human.with({.profile = bad}), mentions("unknown profile"));
  }
}
