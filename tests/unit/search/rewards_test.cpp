// Rewards and chance together with all else that a search does.
#include <map>

#include "hornbeam/search/picture_dot.hpp"
#include "hornbeam/search/picture_html.hpp"
#include "hornbeam/search/tree_file.hpp"

#include "../../../examples/pig/pig.hpp"
#include "support/temporary_folder.hpp"
#include "worlds.hpp"

namespace rewards {
namespace {

constexpr SyntheticRules rules{.actions = 6, .outcomes = 5, .players = 2, .scale = 64};

Exact<RewardedGame> make_search(const hornbeam::SearchOptions& options = {}) {
  Exact<RewardedGame> search({7, rules}, options);
  search.set_values({.discount = 0.9f});
  return search;
}

/// The most by which a node's sum differs from its own evaluation and its moves' returns.
template <class View>
double imbalance(const View& node, const RewardedGame& position) {
  double sum = position.drawn(0);
  double worst = 0;
  for (const View& child : node.children()) {
    RewardedGame next = position;
    const float reward = next.play(child.move());
    const float factor = next.chance ? 1 : -0.9f;
    sum += (reward + factor * child.value()) * static_cast<double>(child.visits());
    worst = std::max(worst, imbalance(child, next));
  }
  return std::max(worst, std::abs(sum / static_cast<double>(node.visits()) - node.value()));
}

TEST_CASE("the scale of the rewards does not change the search") {
  const auto visits_at = [](float scale) {
    RewardedGame game{7, rules};
    game.rules.scale = scale;
    return visits_of(Exact<RewardedGame>(game).run(RewardedEvaluator{}, {.visits = 500}));
  };
  CHECK(visits_at(0x1p-10f) == visits_at(0x1p20f));

  auto level = make_search();
  level.set_values({.least_spread = 1e9f});  // All moves then look alike, and the priors lead.
  const auto report = level.run(RewardedEvaluator{}, {.visits = 500, .batch = 1});
  CHECK(
      std::ranges::is_sorted(report.moves, std::greater(), [](auto& move) { return move.prior; }));
}

TEST_CASE("rescaling by the tree does not take noise for a difference") {
  // The moves are nearly level, but each evaluation is off by up to 30.
  const auto noisy = [](const hornbeam::Leaf<RewardedGame>& leaf) {
    return static_cast<float>(60 * hornbeam::Random(leaf.seed()).uniform() - 30);
  };
  const auto least_visits = [&](hornbeam::Rescale rescale) {
    Exact<RewardedGame> search({7, {.actions = 8, .outcomes = 200, .scale = 0.01f}});
    search.set_values({.rescale = rescale});
    return search.run(noisy, {.visits = 600}).moves.back().visits;
  };
  CHECK(least_visits(hornbeam::Rescale::tree) > 3 * least_visits(hornbeam::Rescale::siblings));
}

TEST_CASE("after a move, the kept values hold only the rewards that are still to come") {
  const bool gumbel = GENERATE(false, true);
  auto search = make_search({.noise = {gumbel ? 0 : 0.25f},
                             .gumbel = gumbel ? std::optional(hornbeam::Gumbel{}) : std::nullopt});
  for (int ply = 0; ply < 4; ++ply) {
    const auto report = search.run(RewardedEvaluator{}, {.visits = 1500});
    CHECK(report.chance == (ply % 2 == 1));
    RewardedGame next = search.position();
    const float reward = next.play(report.best_move);
    search.advance(report.best_move);
    REQUIRE(search.root().visits() == report.moves.front().visits);
    const float factor = next.chance ? 1 : -0.9f;
    CHECK_THAT(reward + factor * search.report().value, near(report.moves.front().value, 1e-3));
    CHECK(imbalance(search.root(), next) < 1e-3);
  }
}

TEST_CASE("a move that is taken back has its reward again, even if it was never tried") {
  auto search = make_search({.kept_moves = 1});
  search.advance(legal_moves_of(search.position()).front());
  search.run(RewardedEvaluator{}, {.visits = GENERATE(1U, 200U)});
  RewardedGame next = search.position();
  const auto outcome = legal_moves_of(next).back();
  const float reward = next.play(outcome);
  search.advance(outcome);
  const float found = search.run(RewardedEvaluator{}, {.visits = 300}).value;
  REQUIRE(search.take_back());
  const auto report = search.report();
  const auto move = std::ranges::find(report.moves, outcome, [](auto& each) { return each.move; });
  CHECK_THAT(move->value, near(reward - 0.9 * found, 1e-3));
}

TEST_CASE("at a chance event the visits follow the probabilities, whatever the options") {
  auto search = make_search({.noise = {0.5f}, .gumbel = hornbeam::Gumbel{.considered = 1}});
  search.advance(legal_moves_of(search.position()).front());
  const auto report = search.run(RewardedEvaluator{},
                                 {.visits = 2001, .threads = GENERATE(1, 4), .smart_pruning = 2});
  REQUIRE(report.moves.size() > 1);
  for (const auto& outcome : report.moves) {
    CHECK_THAT(outcome.prior, near(search.position().probability(outcome.move), 1e-6));
    CHECK_THAT(outcome.visits, near(2000 * outcome.prior, 10));
  }
  CHECK(hornbeam::evaluate(RewardedEvaluator{}, std::vector{search.position()})[0].priors[0] ==
        search.position().probability(legal_moves_of(search.position())[0]));
}

TEST_CASE("many rare outcomes get their share from the start, and impossible ones none") {
  // One outcome of 10%, 900 of 0.1% and 99 of none, which the evaluator tells apart by their value.
  const auto lottery = [](const hornbeam::Leaf<LatentGame>& leaf) {
    for (std::size_t i = 0; i < leaf.priors().size(); ++i)
      leaf.priors()[i] = i == 0 ? 100 : i <= 900 ? 1 : 0;
    if (leaf.is_root()) return -0.8f;
    return leaf.answer_exact({0, leaf.move() == 0 ? 1 : leaf.move() <= 900 ? -1 : 1e9f});
  };
  const auto value_after = [&](std::uint64_t visits, hornbeam::OutcomeOrder order) {
    const LatentGame event{{.rules = {.outcomes = 1000}, .chance = true}};
    Exact<LatentGame> search(event, {.payload_bytes = 1, .outcomes = order});
    return search.run(lottery, {.visits = visits}).value;
  };
  for (const std::uint64_t visits : {50, 400, 3000})
    CHECK_THAT(value_after(visits, {}), near(-0.8, 0.03));
  CHECK(value_after(50, hornbeam::OutcomeOrder::quotient) > 0.9);
}

TEST_CASE("a die is as likely to show any face first, and sample_move rolls it") {
  Search search{Pig{.rolling = true}};
  std::map<int, int> tried;
  std::map<int, int> rolled;
  for (int trial = 0; trial < 600; ++trial) {
    search.reset(search.position());
    const auto report = search.run(UniformEvaluator{}, {.visits = 3});
    REQUIRE(report.moves.size() == 6);
    REQUIRE(report.moves[1].visits == 1);
    ++tried[report.moves[0].move], ++tried[report.moves[1].move], ++rolled[search.sample_move(0)];
  }
  for (int face = 1; face <= 6; ++face) {
    CHECK_THAT(tried[face], near(200, 45));
    CHECK_THAT(rolled[face], near(100, 35));
  }
  search.run(UniformEvaluator{}, {.visits = 601});
  for (const auto& face : search.root().children()) CHECK(face.visits() == 100);

  search.reset(search.position());
  search.restrict_root({5});
  CHECK(search.report().moves.front().prior == Pig::probability(5));
  CHECK(search.sample_move(1) == 5);
}

TEST_CASE("a tree with dice is saved whole, and goes on as it would have") {
  const TemporaryFolder folder;
  const auto run = [](Search<Pig>& search, std::uint64_t visits, int threads) {
    const auto report = search.run(hornbeam::RolloutEvaluator{},
                                   {.visits = visits, .threads = threads, .repeatable = true});
    return std::tuple(report.value, visits_of(report), report.moves.front().line);
  };
  Search first{Pig{.goal = 12, .sum = 3}};
  run(first, 200, 1);
  save_tree(first, folder.path / "tree");
  Search second{first.position()};
  load_tree(second, folder.path / "tree", hornbeam::RolloutEvaluator{});
  CHECK(run(second, 600, 3) == run(first, 600, 1));
}

TEST_CASE("a saved tree keeps its rewards, and is refused for others") {
  const TemporaryFolder folder;
  const auto path = folder.path / "tree";
  auto first = make_search();
  first.run(RewardedEvaluator{}, {.visits = 300});
  save_tree(first, path);
  auto second = make_search();
  load_tree(second, path, RewardedEvaluator{});
  CHECK(tree_of(second) == tree_of(first));
  for (auto* search : {&first, &second}) search->run(RewardedEvaluator{}, {.visits = 600});
  CHECK(tree_of(second) == tree_of(first));

  second.set_values({.discount = 0.901f});
  CHECK_THROWS_WITH(load_tree(second, path, RewardedEvaluator{}), mentions("another discount"));
  Crowd richer{{7, rules}};
  richer.rules.scale = 65;
  CHECK(hornbeam::detail::identity_of(richer) != hornbeam::detail::identity_of(Crowd{{7, rules}}));
  Search plain{SyntheticGame{}};
  CHECK_THROWS_WITH(load_tree(plain, path, SyntheticEvaluator{}), mentions("another game"));
}

TEST_CASE("a change in the evaluator is judged on the scale of the returns") {
  const float scale = GENERATE(1e-6f, 1e6f);
  float factor = 1;
  const auto evaluator = [&factor](const hornbeam::Leaf<RewardedGame>& leaf) {
    return factor * leaf.position().drawn(0);
  };
  Exact<RewardedGame> search({7, {.scale = scale}});
  search.run(evaluator, {.visits = 50});
  factor = 1.0001f;
  CHECK(search.run(evaluator, {.visits = 60}).counters.evaluations == 10);
  factor = 1.1f;
  CHECK(search.run(evaluator, {.visits = 70}).counters.evaluations == 70);
}

TEST_CASE("a search with rewards and chance keeps within its memory") {
  const RewardedGame start{3, {.outcomes = 4, .horizon = 6}};
  Exact<RewardedGame> small(start, {.memory_bytes = 40'000});
  const auto report = small.run(RewardedEvaluator{}, {.visits = 8000, .threads = 2});
  const auto roomy = Exact<RewardedGame>(start).run(RewardedEvaluator{}, {.visits = 8000});
  CHECK(report.visits == 8000);
  CHECK(report.memory_bytes <= 40'000);
  CHECK(roomy.memory_bytes > 100'000);
  CHECK_THAT(report.moves.front().value, near(roomy.moves.front().value, 0.4));
  CHECK(inconsistent_nodes(small, false) == 0);
}

TEST_CASE("a tree that was saved at its budget loads within it") {
  const TemporaryFolder folder;
  for (std::uint32_t seed = 0; seed < 10; ++seed) {
    Exact<RewardedGame> search({seed, {.actions = 3, .outcomes = 60}},
                               {.memory_bytes = 60'000, .recycle = false});
    REQUIRE(search.run(UniformEvaluator{}, {}).stop_reason == StopReason::memory);
    save_tree(search, folder.path / "tree");
    CHECK_NOTHROW(load_tree(search, folder.path / "tree", UniformEvaluator{}));
  }
}

TEST_CASE("a picture has each move's player and reward, and marks chance") {
  Exact<Crowd> search(Crowd{{1, {.outcomes = 3, .players = 6, .horizon = 2}}});
  const auto report = search.run(UniformEvaluator{}, {.visits = 200});
  const auto picture = hornbeam::make_picture(search);
  Crowd position = search.position();
  position.play(report.best_move);
  const float reward = position.play(report.moves.front().line.at(1))[0];
  CHECK(picture.nodes[1].utility == report.moves.front().utility);
  CHECK(picture.nodes[1].note == "player 0");
  const std::string note = "chance, player 0, reward " + hornbeam::detail::number_text(reward);
  CHECK(picture.nodes[2].note == note);
  CHECK_THAT(hornbeam::to_dot(picture), mentions("(" + note + ")"));
  CHECK_THAT(hornbeam::to_html(picture), mentions(note));
}

TEST_CASE("what cannot be combined is refused by name") {
  const hornbeam::SearchOptions proofs{.proofs = hornbeam::Proofs::any};
  CHECK_THROWS_WITH(Search(Pig{}, proofs), mentions("proofs cannot be combined with chance"));
  CHECK_THROWS_WITH(Search(Pig{}, {}, hornbeam::Puct{.variance_scaling = 1}),
                    mentions("variance_scaling cannot be combined with a value for each player"));
  CHECK_THROWS_WITH(make_search({.recompute = hornbeam::Recompute{.value_weighting = 1}}),
                    mentions("cannot be combined with returns"));
  CHECK_THROWS_WITH(make_search().set_values({.discount = 1.5f}), mentions("discount must be"));
  CHECK_THROWS_WITH(make_search().set_values({.least_spread = 0}), mentions("least_spread must"));
}

TEST_CASE("a game's fault is an error that names the moves leading there") {
  using Fault = Crowd::Fault;
  const auto [fault, cause] =
      GENERATE(std::pair(Fault::negative, "has the probability -0.5"),
               std::pair(Fault::sum, "the outcomes sum to 0.5"),
               std::pair(Fault::player, "gave 6, but the players are 0 to 5"),
               std::pair(Fault::reward, "a reward that is NaN or infinite"));
  // With two numbers, one is always legal and the other never.
  const Crowd start{{1, {.actions = 2, .outcomes = 2, .players = 6}}, fault};
  std::string line = "after";
  for (Crowd position = start; position.played < 3; position.play(position.state % 2))
    line += " " + position.move_text(position.state % 2);

  CHECK_THROWS_WITH(hornbeam::check_game(start), mentions(cause) && mentions(line));
  Exact<Crowd> search(start);
  CHECK_THROWS_WITH(search.run(UniformEvaluator{}, {.visits = 10}),
                    mentions(line + ": ") && mentions(cause));
  CHECK(inconsistent_nodes(search) == 0);
  // The root's rollout stops short of the fault, and that of the next leaf finds it.
  const hornbeam::RolloutEvaluator rollouts{fault == Fault::negative || fault == Fault::sum ? 3U
                                                                                            : 2U};
  for (const bool repeatable : {false, true}) {
    search.reset(start);
    CHECK_THROWS_WITH(search.run(rollouts, {.visits = 2, .repeatable = repeatable}),
                      mentions(line + ": ") && mentions(cause));
  }
}

TEST_CASE("a move with a faulty reward can be taken back, and is then found out") {
  Exact<Crowd> search({{1, {.actions = 2}}, Crowd::Fault::reward, 2}, {.kept_moves = 1});
  search.advance(search.run(UniformEvaluator{}, {.visits = 1}).best_move);
  search.run(UniformEvaluator{}, {.visits = 50});
  REQUIRE(search.take_back());
  CHECK_THROWS_WITH(search.run(UniformEvaluator{}, {.visits = 2}), mentions("after a1: "));
}

TEST_CASE("check_game passes sound games, and finds chance without its trait") {
  CHECK_NOTHROW(hornbeam::check_game(Pig{}, {.games = 5}));
  CHECK_NOTHROW(hornbeam::check_game(RewardedGame{7, rules}, {.games = 5, .max_moves = 20}));
  struct Undeclared : Nim {
    [[nodiscard]] bool is_chance() const { return stones < 5; }
  };
  CHECK_THROWS_WITH(hornbeam::check_game(Undeclared{}), mentions("does not set `chance`"));
}

}  // namespace
}  // namespace rewards
