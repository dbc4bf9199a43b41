// Chance, rewards and more than two players, from the network to the window.
#include <map>
#include <set>

#include "hornbeam/eval/cached.hpp"
#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/nets/native/evaluator.hpp"
#include "hornbeam/play/selfplay.hpp"
#include "hornbeam/play/window.hpp"

#include "helpers.hpp"
#include "support/backends.hpp"
#include "support/market.hpp"

namespace market {
namespace {

using Numbers = std::vector<float>;
/// By turn and whether chance is to move: `Samples::values`, and then `Samples::targets`.
using Targets = std::map<std::pair<int, bool>, std::pair<Numbers, Numbers>>;

Chunk chunk_with(const GameRecord& game) { return {"market", 2, {}, {game}}; }

template <class Model>
Targets targets_of(const GameRecord& game, std::size_t steps = 0) {
  Shelf shelf;
  Store store = shelf.open("market");
  store.add(chunk_with(game));
  Window<EncoderOf<Model>> window({.return_steps = steps});
  window.update(store);
  if (window.games() == 0) throw Error(shelf.warnings);
  Targets all;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Numbers planes(2), policy(2), targets(6);
    Numbers values(ValuedByPlayer<Market<Model>> ? 2 * value_outputs<Market<Model>> : 0);
    window.sample(seed, {.planes = planes, .policy = policy, .targets = targets, .values = values});
    if ((policy == Numbers{-1, -1}) != (planes[1] == 1)) FAIL("only a decision has a policy");
    all[{static_cast<int>(planes[0]), planes[1] == 1}] = {values, targets};
  }
  CHECK(all.size() == store.positions());
  return all;
}

Numbers values_at(const GameRecord& game, std::size_t steps, int turn, bool chance) {
  return targets_of<PlayerReturns<3>>(game, steps).at({turn, chance}).first;
}

/// Its policy prefers to gamble, and its values are these logits everywhere.
template <class Model>
native::Evaluator<EncoderOf<Model>> constant_network(const Numbers& logits) {
  detail::Safetensors file = native::detail::network_format.start();
  file.metadata.insert({{"game", "market"}, {"generation", "0"}, {"graph", R"({
    "inputs": {"planes": 2, "globals": 0, "width": 1, "height": 1},
    "layers": [{"name": "x", "op": "flatten", "inputs": ["planes"]},
               {"name": "p", "op": "dense", "inputs": ["x"]},
               {"name": "v", "op": "dense", "inputs": ["x"]}],
    "outputs": {"policy": "p", "value": "v"}})"}});
  file.put("p.weight", Numbers(4), {2});
  file.put("p.bias", Numbers{0, std::log(3.0f)});
  file.put("v.weight", Numbers(2 * logits.size()), {2});
  file.put("v.bias", logits);
  const TemporaryFolder folder;
  write(folder.path / "net", detail::serialise(file));
  return {folder.path / "net", backends::exact_cpu()};
}

std::vector<GameRecord> play_three(const SelfplayOptions& options, float discount = 0.5f) {
  Shelf shelf;
  Store store = shelf.open("market");
  selfplay(ThreeEncoder{}, {Cached(constant_network<PlayerReturns<3>>({5, 2, 1}), 1 << 20)}, store,
           options, {.values = {.discount = discount}});
  Window<ThreeEncoder> window;
  window.update(store);
  CHECK(shelf.warnings.empty());
  CHECK(window.positions() == store.positions());
  return shelf.games();
}

}  // namespace

TEST_CASE("a network's values begin with the mover, and stay within the model's range") {
  const auto network = constant_network<PlayerReturns<3>>({std::asinh(20000.0f), 0, -200});
  const auto found = evaluate<Three>(network, {{.turn = 1}, {.turn = 2, .gambling = true}});
  CHECK_THAT(found[0].value[1], near(20000, 0.1));
  CHECK((found[0].value[2] == 0 && found[0].value[0] == -1e15f));
  CHECK_THAT(found[0].priors[1], near(0.75, 1e-5));
  CHECK((found[1].value[0] == 0 && found[1].value[1] == -1e15f));
  CHECK(found[1].priors == Numbers{0.75f, 0.25f});
  CHECK_THROWS_WITH(constant_network<PlayerReturns<3>>({1}), mentions("the game needs [3]"));

  CHECK(value_from_logits<Market<PlayerValues<3>>>(Numbers{50, 0, -50}, 2) ==
        std::array<float, 3>{0, -1, 1});
  CHECK(value_from_logits<Market<ZeroSumReturns>>(Numbers{2}, 1) == std::sinh(2.0f));
  CHECK(by_player<Market<ZeroSumReturns>>(7, 1) == std::array<float, 2>{-7, 7});
  CHECK(std::isinf(value_from_logits<Market<Returns>>(Numbers{INFINITY}, 0)));
  CHECK_THROWS_WITH(value_from_mover<Three>(Numbers{1}, 0), mentions("has 3 numbers, not 1"));
}

TEST_CASE("a cache tells apart movers and chance events that look alike to the network") {
  struct Blind : ThreeEncoder {
    static void encode(const Three& /*game*/, Input /*input*/) {}
  };
  std::set<std::uint64_t> keys;
  const auto note = [&](const Leaf<Three>& leaf) {
    keys.insert(detail::cache_key_of(Blind{}, Blind::layout(), leaf));
    return ValueOf<Three>{};
  };
  evaluate<Three>(note, {{.turn = 0}, {.turn = 1}, {.turn = 1, .gambling = true}, {.turn = 3}});
  CHECK(keys.size() == 3);
}

TEST_CASE("self-play rolls the same dice on any threads, and stores each player's numbers") {
  SelfplayOptions options{.games = 40, .seed = 3, .visits = 5, .fast_visits = 3, .full_share = 0.5};
  options.gumbel = GENERATE(0, 2);
  const std::vector<GameRecord> games = play_three(options);
  options.threads = 2;
  CHECK(play_three(options) == games);
  std::array<double, 2> outcomes{};
  double learnt = 0;
  for (const GameRecord& game : games) {
    const PlayerRecord& stored = game.by_player;
    std::size_t at = 0;
    replay(ThreeEncoder{}, game, [&](Three position, Move move, const MoveRecord& record) {
      if (position.gambling) ++outcomes.at(move - lose);
      learnt += record.kind == MoveKind::learnt_outcome ? 1 : 0;
      const bool fits = stored.values[at + position.to_move()] == record.best.win_minus_loss &&
                        (record.visits == 0) == position.gambling &&
                        std::ranges::equal(position.play(move), std::span(&stored.rewards[at], 3));
      if (!fits) FAIL("game " << game.number << ", move " << at / 3);
      at += 3;
    });
    CHECK((stored.outcome == Numbers{1, 0, 0} && stored.discount == 0.5f));
  }
  const double rolls = outcomes[0] + outcomes[1];
  REQUIRE(rolls > 40);
  CHECK_THAT(outcomes[1] / rolls, near(0.25, 0.15));
  CHECK_THAT(learnt / rolls, near(0.5, 0.2));
}

TEST_CASE("a limit on the moves counts outcomes, and nobody resigns a game of returns") {
  std::size_t cut_after_dice = 0;
  for (const GameRecord& game : play_three({.games = 8, .visits = 3, .max_moves = 2})) {
    CHECK((game.moves.size() == 2 && game.finish == Finish::unfinished));
    cut_after_dice += game.moves[1].kind == MoveKind::outcome ? 1 : 0;
  }
  CHECK(cut_after_dice > 0);
  CHECK_THROWS_WITH(play_three({.resign_threshold = -0.5f}),
                    mentions("resign_threshold") && mentions("market has returns"));
  CHECK_THROWS_WITH(play_three({}, 2), mentions("discount"));
}

TEST_CASE("the window gives each player's n-step return, with a discount for each decision") {
  GameRecord game = three_record();
  // The rewards of the four turns are (10, 1, 0), (0, 100, 0), none and (10, 1, 0).
  CHECK(values_at(game, 0, 0, false) == Numbers{11.3125f, 51.125f, 0, 1000, 1001, 1002});
  CHECK(values_at(game, 9, 0, false) == values_at(game, 0, 0, false));
  CHECK(values_at(game, 1, 0, false) == Numbers{1010, 1001.5f, 1001, 1000, 1001, 1002});
  CHECK(values_at(game, 2, 0, false) == Numbers{1010, 1051.25f, 1000.5f, 1000, 1001, 1002});
  // Player 1 is to move, and at the chance event the next search stands in.
  CHECK(values_at(game, 1, 1, false) == Numbers{2100.5f, 2001, 2000, 2001, 2002, 2000});
  CHECK(values_at(game, 1, 1, true) == Numbers{1600.25f, 1500.5f, 1500, 2100.5f, 2001, 2000});
  const Numbers targets = targets_of<PlayerReturns<3>>(game, 1).at({1, false}).second;
  CHECK((targets[0] == 2100.5f && targets[1] == 5 && targets[3] == 2001));

  game.finish = Finish::unfinished;
  CHECK(values_at(game, 0, 0, false) == Numbers{760, 801.125f, 750.25f, 1000, 1001, 1002});
  CHECK(values_at(game, 5, 3, false) == Numbers{6000, 6001, 6002, 6000, 6001, 6002});
}

TEST_CASE("between two players, a chance event's targets are for the one who is to move") {
  GameRecord game = three_record();
  game.result = 1;
  game.by_player = {};
  game.moves[3].best = {0.5f, 0.25f, 7};
  CHECK(targets_of<WdlValues>(game).at({1, true}).second[0] == -1);
  const Numbers targets = targets_of<WdlValues>(game).at({1, true}).second;
  CHECK(Numbers(&targets[3], &targets[3] + 3) == Numbers{-0.5f, 0.25f, 8});
  CHECK_THROWS_WITH(targets_of<WdlValues>(game, 3), mentions("`return_steps` needs returns"));

  game.by_player = {{1, -1},
                    {0, 0, 0, 0, 0, 0, 8, -8, 0, 0, 0, 0},
                    {10, -10, 0, 0, -100, 100, 0, 0, 0, 0, -10, 10}};
  CHECK(targets_of<ZeroSumReturns>(game).at({1, true}).first == Numbers{109, 92});
}

TEST_CASE("only a chunk that needs them has the tensors of version 3") {
  const auto file_of = [](const Chunk& chunk) {
    return detail::parse_safetensors(detail::chunk_bytes(chunk));
  };
  CHECK(file_of(chunk_of(0, 1)).text("version") == "2");
  CHECK(file_of(chunk_of(0, 1)).tensors.size() == 11);
  Chunk chunk = chunk_with(three_record());
  chunk.games.push_back({.number = 1, .by_player = {{0, 1, 2}}});
  chunk.games.push_back(three_record());
  CHECK(file_of(chunk).text("version") == "3");
  CHECK(detail::chunk_of(file_of(chunk)) == chunk);
  chunk.games[2].by_player.values[1] = 5;
  CHECK(game_id({}, chunk.games[0]) != game_id({}, chunk.games[2]));
  chunk.games[1].by_player = {};
  CHECK_THROWS_WITH(file_of(chunk), mentions("game 1 has values for another number of players"));
}

TEST_CASE("damage to those tensors is refused, with the file and the cause") {
  detail::Safetensors file =
      detail::parse_safetensors(detail::chunk_bytes(chunk_with(three_record())));
  const auto refused = [&](const std::string& cause) {
    const TemporaryFolder folder;
    write(folder.path / "chunk", detail::serialise(file));
    CHECK_THROWS_WITH(read_chunk(folder.path / "chunk"), mentions("chunk: ") && mentions(cause));
  };
  using Bytes = std::vector<std::uint8_t>;
  SECTION("players") { file.metadata["players"] = "7", refused("more than six players"); }
  SECTION("width") {
    file.metadata["players"] = "2", refused("3 numbers in `game.outcome`, not 2");
  }
  SECTION("tensor") {
    file.tensors.erase("move.rewards"), refused("lacks the tensor `move.rewards`");
  }
  SECTION("reward") { file.put("move.rewards", Numbers(18, NAN)), refused("reward that is NaN"); }
  SECTION("discount") { file.put("game.discount", Numbers{1.5f}), refused("the discount 1.5"); }
  SECTION("kind") { file.put("move.kind", Bytes(6, 3)), refused("an unknown kind of move"); }
  SECTION("policy") { file.put("move.kind", Bytes(6, 1)), refused("a policy for a chance event"); }
}

TEST_CASE("the window sets aside a game whose dice, rewards or values break the rules") {
  GameRecord game = three_record();
  const auto refused = [&](const std::string& cause) {
    CHECK_THROWS_WITH(targets_of<PlayerReturns<3>>(game), mentions(cause));
  };
  SECTION("outcome") { game.moves[2].action = 2, refused("move 3: there is no outcome 2"); }
  SECTION("mover") {
    game.moves[2].kind = MoveKind::decision, refused("move 3: chance is to move");
  }
  SECTION("reward") {
    game.by_player.rewards[7] = 99,
    refused("move 3: player 1 has the reward 99, but the rules give 100");
  }
  SECTION("value") { game.by_player.values[0] = 1e20f, refused("the value 1e+20, beyond 1e+15"); }
  SECTION("players") { game.by_player = {}, refused("values for 0 players"); }
  SECTION("no target") {
    game.finish = Finish::unfinished;
    game.moves.back() = {};
    refused("neither a search nor a result after it");
  }
}

}  // namespace market
