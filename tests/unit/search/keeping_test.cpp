// Trees that outlive their memory, their root or their process.
#include <atomic>
#include <filesystem>
#include <fstream>
#include <random>

#include "hornbeam/core/stop.hpp"
#include "hornbeam/search/tree_file.hpp"

#include "maze.hpp"

namespace {

/// All that a report says of the tree.
template <class G>
auto contents(const hornbeam::Report<G>& report) {
  std::vector<std::tuple<std::vector<typename G::Move>, std::uint64_t, float, float>> moves;
  moves.reserve(report.moves.size());
  for (const auto& move : report.moves)
    moves.emplace_back(move.line, move.visits, move.value, move.score);
  return std::tuple(report.visits, report.value, moves);
}

struct TreeFile {
  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               ("hornbeam " + std::to_string(std::random_device()()) + ".tree");

  ~TreeFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
  [[nodiscard]] std::string read() const {
    std::ifstream stream(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }
  void write(const std::string& bytes) const { std::ofstream(path, std::ios::binary) << bytes; }
};

template <class G, class E>
void check_repeatable(const G& game, const hornbeam::SearchOptions& options, const E& evaluator) {
  const auto run = [&](Search<G>& search, std::uint64_t visits, int threads) {
    return contents(
        search.run(evaluator, {.visits = visits, .threads = threads, .repeatable = true}));
  };
  Search<G> alone(game, options);
  const auto expected = run(alone, 1500, 1);
  for (const int threads : {2, 8}) {
    Search<G> search(game, options);
    CHECK(run(search, 1500, threads) == expected);
  }
  const TreeFile file;
  Search<G> first(game, options);
  const auto halfway = run(first, 750, 2);
  save_tree(first, file.path);
  Search<G> second(game, options);
  load_tree(second, file.path, evaluator);
  CHECK(contents(second.report()) == halfway);
  CHECK(run(second, 1500, 3) == expected);
}

hornbeam::StopSource stopper;
std::atomic<int> evaluations_left;

/// A plain function, as `guess` is, so that the search is not compiled once more.
float guess_then_stop(const hornbeam::Leaf<Maze>& leaf) {
  if (--evaluations_left == 0) stopper.request_stop();
  return guess(leaf);
}

hornbeam::SearchOptions random_options(hornbeam::Random& random) {
  hornbeam::SearchOptions options{.seed = random.next(), .kept_moves = 1};
  if (random.below(2) == 0) options.proofs = hornbeam::Proofs::shortest;
  if (random.below(2) == 0) options.recompute = all_methods;
  options.twofold_draws = random.below(2) == 0;
  return options;
}

}  // namespace

TEST_CASE("after random stops and moves a tree is at rest, and survives its file") {
  hornbeam::Random random(7);
  const TreeFile file;
  for (std::uint64_t round = 0; round < (sanitized ? 8 : 40); ++round) {
    const hornbeam::SearchOptions options = random_options(random);
    const bool visits_add_up =
        options.proofs == hornbeam::Proofs::none && !options.recompute && !options.twofold_draws;
    Search search{Maze{.seed = round, .rooms = 200}, options};
    for (int move = 0; move < 4 && !search.position().outcome(); ++move) {
      CAPTURE(round, move);
      stopper = {};
      evaluations_left = 1 + static_cast<int>(random.below(100));
      const auto report =
          search.run(guess_then_stop, {.visits = 500,
                                       .threads = 1 + static_cast<int>(random.below(3)),
                                       .batch = 1 + random.below(16),
                                       .stop = stopper.get_token()});
      REQUIRE(inconsistent_nodes(search, visits_add_up) == 0);
      save_tree(search, file.path);
      Search loaded{search.position(), options};
      load_tree(loaded, file.path, guess_then_stop);
      REQUIRE(inconsistent_nodes(loaded, visits_add_up) == 0);
      REQUIRE(visits_of(loaded.report()) == visits_of(report));
      search.advance(report.moves.at(random.below(report.moves.size())).move);
    }
  }
}

TEST_CASE("a repeatable search is the same on any threads, and after saving and loading") {
  const hornbeam::Cached cached(SyntheticEvaluator{}, 1 << 20);
  check_repeatable(SyntheticGame{}, {.seed = 3, .noise = {.fraction = 0.25f}}, cached);
  check_repeatable(Nim{40}, {.seed = 4, .payload_bytes = 3}, hornbeam::RolloutEvaluator{});
  check_repeatable(
      Maze{.rooms = 300},
      {.proofs = hornbeam::Proofs::shortest, .twofold_draws = true, .recompute = all_methods},
      guess);
}

TEST_CASE("an evaluator's error ends a repeatable run and leaves the tree valid") {
  Search search{Nim{40}};
  const auto failing = [](const hornbeam::Leaf<Nim>& leaf) -> float {
    if (leaf.depth() == 4) throw hornbeam::Error("too deep");
    return 0;
  };
  CHECK_THROWS_WITH(search.run(failing, {.threads = 4, .repeatable = true}), mentions("too deep"));
  CHECK(inconsistent_nodes(search) == 0);
}

TEST_CASE("a tree file that does not fit is refused by name, and changes nothing") {
  const TreeFile file;
  Search search{Nim{20}};
  search.run(UniformEvaluator{}, {.visits = 30});
  save_tree(search, file.path);
  const auto before = contents(search.run(UniformEvaluator{}, {.visits = 60}));
  const auto refuses = [&](Search<Nim>&& other, const char* cause) {
    CHECK_THROWS_WITH(load_tree(other, file.path, UniformEvaluator{}),
                      mentions(file.path.string()) && mentions(cause));
  };
  refuses(Search{Nim{21}}, "another position");
  refuses(Search{Nim{20}, {.proofs = hornbeam::Proofs::any}}, "proofs");
  refuses(Search{Nim{20}, {.memory_bytes = 2500}}, "memory");
  CHECK_THROWS_WITH(load_tree(search, file.path, hornbeam::RolloutEvaluator{}),
                    mentions("another network"));

  const std::string whole = file.read();
  for (std::size_t at = 0; at < whole.size(); at += 7) {
    std::string flipped = whole;
    flipped[at] ^= 0x10;
    for (const std::string& bytes : {flipped, whole.substr(0, at)}) {
      file.write(bytes);
      REQUIRE_THROWS_WITH(load_tree(search, file.path, UniformEvaluator{}),
                          mentions(file.path.string()));
    }
  }
  file.write(whole.substr(0, 8) + '\3' + whole.substr(9));
  refuses(Search{Nim{20}}, "version 3");
  CHECK(contents(search.report()) == before);
  CHECK_THROWS_WITH(save_tree(search, file.path / "no folder"), mentions("cannot be written"));
}

TEST_CASE("a move is taken back with all that was found before and after it") {
  Search search{SyntheticGame{}, {.kept_moves = 2}};
  CHECK(!search.take_back());
  const auto first = search.run(SyntheticEvaluator{}, {.visits = 300});
  search.advance(first.best_move);
  REQUIRE(search.take_back());
  CHECK(visits_of(search.report()) == visits_of(first));

  const auto& rare = first.moves.back();
  search.advance(rare.move);
  search.advance(search.run(SyntheticEvaluator{}, {.visits = 100}).best_move);
  search.run(SyntheticEvaluator{}, {.visits = 200});
  REQUIRE((search.take_back() && search.take_back()));
  CHECK(search.position().state == SyntheticGame{}.state);
  CHECK(search.report().best_move == first.best_move);
  CHECK(search.root().visits() <= 301);
  CHECK(inconsistent_nodes(search, false) == 0);
  double sum = first.own_utility;
  for (const auto& move : search.report().moves)
    sum += move.value * static_cast<double>(move.visits);
  CHECK_THAT(search.root().value(), near(sum / static_cast<double>(search.root().visits()), 1e-5));
  CHECK(search.run(SyntheticEvaluator{}, {.visits = 1000}).visits == 1000);
  search.advance(rare.move);
  CHECK(search.root().visits() >= 100);

  for (int move = 0; move < 3; ++move) search.advance(search.report().best_move);
  CHECK((search.take_back() && search.take_back() && !search.take_back()));
}

TEST_CASE("a kept tree is not taken back for another evaluator") {
  Search search{Nim{40}, {.kept_moves = 1}};
  search.run(UniformEvaluator{}, {.visits = 2});
  search.advance(3);
  search.run(hornbeam::RolloutEvaluator{}, {.visits = 2});
  REQUIRE(search.take_back());
  CHECK(search.root().visits() == 0);
}

TEST_CASE("a search carries on at its budget") {
  constexpr std::size_t budget = 48 << 10;
  for (const int threads : {1, 3}) {
    Search search{SyntheticGame{.actions = 60}, {.memory_bytes = budget, .kept_moves = 1}};
    for (int move = 0; move < 2; ++move) {
      const auto report = search.run(SyntheticEvaluator{}, {.visits = 5000, .threads = threads});
      CHECK(report.stop_reason == StopReason::visits);
      CHECK(report.memory_bytes <= budget);
      std::uint64_t visits = 1;
      for (const auto& each : report.moves) visits += each.visits;
      CHECK(visits == 5000);
      CHECK(inconsistent_nodes(search, false) == 0);
      search.advance(report.moves[1].move);
    }
    CHECK(search.take_back());
  }
  Search graph{Maze{.rooms = 900, .endings = 0},
               {.memory_bytes = budget, .recompute = all_methods}};
  const auto report = graph.run(guess, {.visits = 3000, .threads = 2});
  CHECK(report.visits == 3000);
  CHECK(report.memory_bytes <= budget);
}

TEST_CASE("recycling can be interrupted and taken up again", "[serial]") {
  Search search{SyntheticGame{.actions = 60}, {.memory_bytes = 2 << 20, .recycle = false}};
  const auto full = search.run(SyntheticEvaluator{}, {});
  int calls = 1;
  for (bool stop = true; !search.recycle([&] { return stop = !stop; }); ++calls)
    REQUIRE(calls < 1000);
  CHECK(calls > 3);
  CHECK(visits_of(search.report()) == visits_of(full));
  CHECK(search.run(SyntheticEvaluator{}, {}).visits > full.visits + full.visits / 16);
}
