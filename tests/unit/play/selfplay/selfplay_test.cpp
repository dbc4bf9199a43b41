#include "hornbeam/play/selfplay.hpp"

#include <atomic>
#include <future>
#include <latch>

#include "hornbeam/eval/device_pool.hpp"

#include "helpers.hpp"

namespace {

/// Works in batches, like a network. The first player always seems to be losing.
struct Gloomy {
  using Inputs = std::vector<float>;

  std::uint64_t name = 0;
  std::atomic<int>* sound_batches = nullptr;

  static std::size_t batch_size() { return 4; }
  [[nodiscard]] std::uint64_t fingerprint() const { return name; }
  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static void encode(const Leaf<ConnectFour>& leaf, Inputs& values) {
    values[leaf.row()] = leaf.position().to_move() == 0 ? -0.9f : 0.9f;
  }
  void evaluate(Inputs& values, Results<ConnectFour> results) const {
    const bool broken = sound_batches != nullptr && --*sound_batches < 0;
    for (std::size_t row = 0; row < results.size(); ++row) {
      std::ranges::fill(results[row].priors(), 1.0f);
      results[row].value() = broken ? NAN : values[row];
    }
  }
};

SelfplayProgress play(Shelf& shelf, const SelfplayOptions& options,
                      const AnyEvaluator<ConnectFour>& evaluator = Gloomy{},
                      const SelfplayStyle<ConnectFour>& style = {}) {
  Store store = shelf.open();
  return selfplay(ConnectFourEncoder{}, {evaluator}, store, options, style);
}

}  // namespace

TEST_CASE("self-play gives the same games on any threads and devices, and in any number of runs") {
  SelfplayOptions options{.games = 8, .seed = 5, .visits = 6, .fast_visits = 3};
  options.gumbel = GENERATE(0, 4);
  Shelf straight;
  const SelfplayProgress done = play(straight, options);
  CHECK(done.evaluations > 2 * done.batches);
  Shelf pieced;
  options.games = 3;
  options.threads = 2;
  CHECK(play(pieced, options).games == 3);
  options.games = 8;
  options.chunk_games = 2;
  CHECK(play(pieced, options, DevicePool<ConnectFour>({{Gloomy{}}, {Gloomy{}}})).played == 5);
  CHECK(pieced.games() == straight.games());
  CHECK(play(pieced, options).played == 0);
  CHECK(straight.games()[0].moves != straight.games()[1].moves);
}

TEST_CASE("stored games follow the rules, and only full searches have a policy") {
  Shelf shelf;
  const auto opening = [](std::uint64_t number, Random& /*random*/) {
    return Opening<ConnectFour>{.moves = {static_cast<std::uint8_t>(number), 3}};
  };
  play(shelf, {.games = 4, .visits = 9, .fast_visits = 2, .full_share = 0.5}, Gloomy{},
       {.opening = opening});
  std::array<int, 2> searches{};
  for (const GameRecord& game : shelf.games()) {
    const ConnectFour last =
        replay(ConnectFourEncoder{}, game, [&](auto&, auto, const MoveRecord& move) {
          int counted = 0;
          for (const PolicyCount& entry : move.policy) counted += entry.count;
          CHECK((move.policy.empty() || counted == 8));
          searches.at(counted / 8) += move.visits > 0 ? 1 : 0;
        });
    CHECK(last.outcome().value().value_for(0) == game.result);
    CHECK(game.moves[0] == MoveRecord{.action = static_cast<int>(game.number)});
  }
  CHECK(std::ranges::min(searches) > 10);
}

TEST_CASE("games that are played on count the false resignations") {
  Shelf shelf;
  const SelfplayProgress done = play(
      shelf,
      {.games = 24, .visits = 2, .resign_threshold = -0.8f, .resign_moves = 2, .playthrough = 0.5});
  std::uint64_t saved = 0;
  for (const GameRecord& game : shelf.games()) {
    if (game.finish == Finish::adjudicated) {
      CHECK((game.moves.size() == 3 && game.result == -1));
    } else {
      CHECK(game.would_resign == 0);
      saved += game.result >= 0 ? 1 : 0;
    }
  }
  CHECK(done.resignations + done.checked_resignations == 24);
  CHECK(done.resignations > 0);
  CHECK(done.false_resignations == saved);
  CHECK(saved > 0);
}

TEST_CASE("self-play leaves a few chunks and one index, not a file a game") {
  Shelf shelf;
  play(shelf, {.games = 200, .visits = 2, .max_moves = 2});
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shelf.path))
    files += entry.is_regular_file() ? 1 : 0;
  CHECK(files < 10);
  CHECK(hornbeam::detail::read_index(shelf.path / "index", "connect-four").size() ==
        shelf.open().chunks().size());
  CHECK(shelf.games().size() == 200);
}

TEST_CASE("a task that is run again plays only what is missing from its range") {
  Shelf shelf;
  CHECK(play(shelf, {.games = 3, .first_game = 10, .visits = 2, .max_moves = 4}).played == 3);
  CHECK(play(shelf, {.games = 4, .first_game = 11, .visits = 2, .max_moves = 4}).played == 2);
  CHECK(shelf.games().size() == 5);
  CHECK(shelf.games().back().number == 14);
  CHECK(shelf.games().back().finish == Finish::unfinished);
}

TEST_CASE("a NaN ends self-play with an error, and the finished games are kept") {
  Shelf shelf;
  std::atomic<int> sound_batches = 20;
  CHECK_THROWS_WITH(
      play(shelf, {.games = 99, .visits = 2, .max_moves = 4}, Gloomy{0, &sound_batches}),
      mentions("NaN"));
  CHECK(shelf.games().size() == 8);
}

TEST_CASE("self-play takes up a newer network, and stops on request") {
  Shelf shelf;
  hornbeam::StopSource stop;
  std::uint64_t played_before = 0;
  SelfplayOptions options{.games = UINT32_MAX, .visits = 20, .stop = stop.get_token()};
  options.progress = [&](const SelfplayProgress& now) {
    if (now.generation == 0) played_before = now.played;
    if (now.generation == 7 && now.waiting > 0) stop.request_stop();
  };
  bool given = false;
  const auto newer = [&]() -> std::optional<SelfplayNetwork<ConnectFour>> {
    if (played_before == 0 || std::exchange(given, true)) return std::nullopt;
    return SelfplayNetwork<ConnectFour>{Gloomy{2}, "second", "cpu", 7};
  };
  const SelfplayProgress done = play(shelf, options, Gloomy{1}, {.newer_network = newer});
  CHECK(shelf.games().size() == done.played);
  CHECK(shelf.open().chunks().front().origin.generation == 0);
  CHECK(shelf.open().chunks().back().origin.network == "second#2");
}

TEST_CASE("runs in one folder at once share the work") {
  SelfplayOptions options{.games = 12, .visits = 4, .max_moves = 6};
  options.first_game = GENERATE(std::optional<std::uint64_t>(), 5);
  const bool same_seed = options.first_game || GENERATE(true, false);
  Shelf shelf;
  std::latch both_play(2);
  const auto run = [&](std::uint64_t seed) {
    bool arrived = false;
    const auto opening = [&](std::uint64_t /*number*/, Random& /*random*/) {
      if (!std::exchange(arrived, true)) both_play.arrive_and_wait();
      return Opening<ConnectFour>{};
    };
    SelfplayOptions own = options;
    own.seed = seed;
    Store store("connect-four", shelf.path);
    return selfplay(ConnectFourEncoder{}, {Gloomy{}}, store, own, {.opening = opening});
  };
  auto other = std::async(std::launch::async, run, same_seed ? 0 : 1);
  const SelfplayProgress first = run(0);
  const SelfplayProgress second = other.get();
  CHECK((first.games == 12 && second.games == 12));
  CHECK(first.played + second.played == 12);
  CHECK(shelf.games().size() == 12);
  Shelf alone;
  play(alone, options);
  CHECK((shelf.games() == alone.games()) == same_seed);
}

TEST_CASE("a run waits for the games of another, and takes them over when that one ends") {
  Shelf shelf;
  std::optional<detail::SelfplayClaims> other(std::in_place, shelf.path, 0);
  other->take_turn([](const auto& /*others*/) {
    detail::NumberSet numbers;
    numbers.insert(1, 2);
    return numbers;
  });
  SelfplayOptions options{.games = 6, .visits = 2, .max_moves = 2};
  std::vector<std::uint64_t> stored_meanwhile;
  options.progress = [&](const SelfplayProgress& now) {
    if (!other || now.games < 4) return;
    for (const GameRecord& game : shelf.games()) stored_meanwhile.push_back(game.number);
    other.reset();
  };
  CHECK(play(shelf, options).played == 6);
  CHECK(stored_meanwhile == std::vector<std::uint64_t>{0, 3, 4, 5});
}

TEST_CASE("the claim of a run that shows no sign of life is disregarded") {
  const Shelf shelf;
  const auto claimed_by_others = [](detail::SelfplayClaims& claims) {
    bool any = false;
    claims.take_turn([&](const detail::SelfplayClaims::Others& others) {
      any = !others.by_seed.empty();
      detail::NumberSet numbers;
      numbers.insert(7);
      return numbers;
    });
    return any;
  };
  detail::SelfplayClaims patient(shelf.path, 0, std::chrono::hours(1));
  detail::SelfplayClaims impatient(shelf.path, 0, Seconds(0));
  CHECK_FALSE(claimed_by_others(patient));
  CHECK_FALSE(claimed_by_others(impatient));
  CHECK(claimed_by_others(patient));
}

TEST_CASE("merged runs keep all their games, and one that is played twice counts once") {
  SelfplayOptions options{.games = 4, .visits = 3, .max_moves = 4};
  options.first_game = GENERATE(std::optional<std::uint64_t>(), 0);
  Shelf shelf;
  play(shelf, options);
  Gloomy network;
  SelfplayStyle<ConnectFour> style;
  std::uint64_t expected = 8;
  SECTION("another network") { network.name = 1; }
  SECTION("other settings") { options.resign_moves = 9; }
  SECTION("other openings") {
    style.opening = [](std::uint64_t /*number*/, Random& /*random*/) {
      return Opening<ConnectFour>{.moves = {3}};
    };
  }
  SECTION("only other threads and chunks") {
    options.threads = 2;
    options.chunk_games = 3;
    expected = 4;
  }
  Shelf other;
  play(other, options, network, style);
  shelf.copy_chunks_from(other);
  CHECK(shelf.open().games() == expected);
  CHECK(play(shelf, options, network, style).played == 0);
}

TEST_CASE("a range of a named run counts once, also if a newer network played it again") {
  SelfplayOptions options{.games = 3, .first_game = 10, .visits = 2, .max_moves = 4, .run = "a"};
  Shelf shelf;
  play(shelf, options);
  Shelf late;
  options.visits = 3;
  options.generation = 1;
  options.run = GENERATE("a", "b");
  play(late, options, Gloomy{1});
  shelf.copy_chunks_from(late);
  CHECK(shelf.open().games() == (options.run == "a" ? 3 : 6));
}

TEST_CASE("the memory limits the games at once, and does not change them") {
  SelfplayOptions options{.games = 12, .visits = 6, .max_moves = 6, .threads = 8, .batch = 64};
  Shelf roomy;
  play(roomy, options);
  CHECK(roomy.warnings.empty());
  options.memory_bytes = 512 << 10;
  Shelf tight;
  const SelfplayProgress done = play(tight, options);
  CHECK(done.evaluations == done.batches);
  CHECK_THAT(tight.warnings, mentions("holds 2 games at once"));
  CHECK(tight.games() == roomy.games());
}

TEST_CASE("an arena that expects little still gives more") {
  detail::Arena arena;
  arena.expect_at_most(1000);
  detail::Arena::Block block;
  std::vector<detail::Index> pieces;
  for (std::uint64_t i = 0; i < 300; ++i) {
    pieces.push_back(arena.carve(64, block));
    std::fill_n(arena.at<std::uint64_t>(pieces.back()), 64, i);
  }
  CHECK(pieces.back() >= detail::Arena::chunk_units);
  for (std::uint64_t i = 0; i < 300; ++i) REQUIRE(arena.at<std::uint64_t>(pieces[i])[63] == i);
}
