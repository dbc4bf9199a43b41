#include "hornbeam/play/window.hpp"

#include <map>

#include "helpers.hpp"

namespace {

using FourWindow = Window<ConnectFourEncoder>;

struct Drawn {
  Drawn(const FourWindow& window, std::size_t rows, std::uint64_t seed = 0)
      : planes(rows * 126), policy(rows * 7), targets(rows * 6) {
    window.sample(seed, {.planes = planes, .policy = policy, .targets = targets});
  }

  std::vector<float> planes;
  std::vector<float> policy;
  std::vector<float> targets;
};

}  // namespace

TEST_CASE("the window draws each position and symmetry equally often, with its own targets") {
  Shelf shelf;
  Store store = shelf.open();
  Chunk chunk = chunk_of(0, 2);
  chunk.games[1] = game_of(1, {0, 0, 0});
  chunk.games[1].finish = Finish::unfinished;
  chunk.games[1].moves[0].policy.clear();
  store.add(chunk);
  FourWindow window;
  window.update(store);
  REQUIRE(window.positions() == 9);
  constexpr std::size_t rows = 1800;
  const Drawn drawn(window, rows);
  std::map<std::array<int, 3>, int> seen;
  for (std::size_t row = 0; row < rows; ++row) {
    const float* targets = &drawn.targets[6 * row];
    const float* planes = &drawn.planes[126 * row];
    const auto game = static_cast<int>(targets[5]);
    const auto ply = static_cast<int>(std::lround(100 * targets[3]));
    const bool mirrored = drawn.policy[7 * row] == 0.25f;
    const int column = chunk.games[game].moves[ply].action;
    const bool fits = drawn.policy[7 * row + (mirrored ? 6 - column : column)] == 0.75f &&
                      std::count(planes, planes + 84, 1.0f) == ply &&
                      (ply == 0 || planes[42 * (ply % 2) + (mirrored ? 6 : 0)] == 1) &&
                      (game == 1 ? std::isnan(targets[0])
                                 : targets[0] == 1 - 2 * (ply % 2) && targets[1] == 7 - ply);
    if (!fits) FAIL("row " << row);
    ++seen[{game, ply, mirrored}];
  }
  CHECK(seen.size() == 18);
  for (const auto& [which, count] : seen) CHECK_THAT(count, near(100, 40));
}

TEST_CASE("an update that its poll ends at any chunk loses nothing") {
  Shelf shelf;
  Store reader = shelf.open();
  Store writer = shelf.open();
  for (int first = 0; first < 6; first += 2) writer.add(chunk_of(first, 2));
  FourWindow window;
  int ended = 0;
  for (bool done = false; !done;) try {
      window.update(reader, UINT64_MAX, [left = ended]() mutable {
        if (left-- == 0) throw Error("enough");
      });
      done = true;
    } catch (const Error&) {
      CHECK(window.positions() == 0);
      ++ended;
    }
  CHECK(ended >= 4);
  CHECK(window.games() == 6);
  CHECK(reader.games() == 6);
  CHECK(reader.refused() == 0);
}

TEST_CASE("illegal moves are marked in the policy") {
  Shelf shelf;
  Store store = shelf.open();
  Chunk chunk = chunk_of(0, 1);
  chunk.games[0] = game_of(0, {3, 3, 3, 3, 3, 3, 2});
  for (int i = 0; i < 6; ++i) chunk.games[0].moves[i].policy.clear();
  store.add(chunk);
  FourWindow window;
  window.update(store);
  CHECK(Drawn(window, 1).policy[3] == -1);
  std::vector<float> small(5);
  CHECK_THROWS_WITH(window.sample(0, {.targets = small}), mentions("`targets` has 5 numbers"));
}

TEST_CASE("the window grows as KataGo's, keeps the newest generations, and holds its budget") {
  Shelf shelf;
  Store store = shelf.open();
  // The newest is written first and has the lowest numbers, so only its generation tells.
  store.add(chunk_of(0, 60, 9));
  std::filesystem::last_write_time(
      shelf.path / store.chunks().front().name,
      std::filesystem::file_time_type::clock::now() - std::chrono::days(400));
  store.add(chunk_of(100, 100, 8));
  store.refresh();
  FourWindow window({.least_positions = 70});
  window.update(store);
  CHECK(window.games() == 48);  // 10 (1 + 0.4 (16^0.75 - 1) / 0.75) = 47.3
  const Drawn newest(window, 50);
  CHECK(std::ranges::max(newest.targets) < 60);
  window.update(store, 8);
  CHECK(Drawn(window, 1).targets[5] >= 100);
  FourWindow small({.memory_bytes = 10'000});
  small.update(store);
  CHECK((small.memory_bytes() <= 10'000 && small.memory_bytes() > 9'000));
}

TEST_CASE("what the window draws does not depend on how games were cut into chunks") {
  const auto drawn = [](std::uint64_t size) {
    Shelf shelf;
    Store store = shelf.open();
    FourWindow window({.least_positions = 35});
    for (std::uint64_t first = 0; first < 12; first += size) {
      store.add(chunk_of(12 - size - first, size));
      window.update(store);
    }
    return Drawn(window, 40, 3);
  };
  CHECK(drawn(12).planes == drawn(3).planes);
}

TEST_CASE("a chunk that breaks the rules is set aside, and older games take its place") {
  Shelf shelf;
  Store store = shelf.open();
  store.add(chunk_of(0, 2));
  Chunk bad = chunk_of(2, 2, 1);
  SECTION("a move") { bad.games[1] = game_of(3, {0, 0, 0, 0, 0, 0, 0}); }
  SECTION("the policy's length") { bad.actions = 8; }
  store.add(bad);
  FourWindow window({.least_positions = 14, .growth = 0});
  window.update(store);
  CHECK(window.games() == 2);
  CHECK(std::ranges::max(Drawn(window, 9).targets) <= 7);
  CHECK(store.refused() == 1);
  CHECK_THAT(shelf.warnings, mentions("worker anna"));
}

TEST_CASE("the window takes the games of merged runs, and a copy of one once") {
  Shelf shelf;
  Store store = shelf.open();
  Chunk chunk = chunk_of(0, 3);
  store.add(chunk);
  chunk.origin.run = 1;
  store.add(chunk);
  write(shelf.path / "copy.safetensors", detail::chunk_bytes(chunk_of(1, 3)));
  FourWindow window;
  window.update(store);
  CHECK(window.games() == 7);
  CHECK(store.games() == 7);
}
