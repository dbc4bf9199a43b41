#include <array>

#include "helpers.hpp"

TEST_CASE("a chunk comes back as it was written") {
  Shelf shelf;
  Chunk chunk = chunk_of(0, 3, 12);
  chunk.origin.worker = "\"Zo\xC3\xAB\"\n";
  chunk.origin.run = UINT64_MAX;
  chunk.origin.unique_numbers = GENERATE(false, true);
  chunk.games[1] = {.number = UINT64_MAX,
                    .start = "a start",
                    .result = -0.5f,
                    .finish = Finish::unfinished,
                    .would_resign = 1};
  Store store = shelf.open();
  CHECK(store.add(chunk) == 3);
  CHECK(store.read(store.chunks().front().name) == chunk);
  CHECK(store.positions() == 14);
}

TEST_CASE("no change to a chunk's bytes gives other games") {
  const Chunk chunk = chunk_of(0, 1);
  const std::string bytes = detail::chunk_bytes(chunk);
  const auto is_misread = [&](const std::string& changed) {
    try {
      return detail::chunk_of(detail::parse_safetensors(changed)) != chunk;
    } catch (const Error&) {
      return false;
    }
  };
  for (std::size_t at = 0; at < bytes.size(); at += sanitized ? 23 : 1) {
    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ 1 << at % 8);
    CAPTURE(at);
    REQUIRE_FALSE(is_misread(changed));
    REQUIRE_THROWS_AS(detail::parse_safetensors(bytes.substr(0, at)), Error);
  }
}

TEST_CASE("a damaged chunk is set aside, named and counted, and the rest goes on") {
  Shelf shelf;
  shelf.open().add(chunk_of(0, 2));
  const std::string whole = detail::chunk_bytes(chunk_of(2, 2));
  write(shelf.path / "cut.safetensors", whole.substr(0, whole.size() - 9));
  make_older(shelf.path / "cut.safetensors", std::chrono::minutes(11));
  detail::Safetensors file = detail::parse_safetensors(whole);
  file.put("policy", std::vector<std::int16_t>{0, 1}, {2});
  write(shelf.path / "policy.safetensors", detail::serialise(file));
  write(shelf.path / "text.safetensors", "no chunk");
  const Store store = shelf.open();
  CHECK(store.games() == 2);
  CHECK(store.refused() == 3);
  CHECK_THAT(shelf.warnings, mentions("cut.safetensors: is cut short"));
  CHECK_THAT(shelf.warnings, mentions("policy.safetensors: has a policy of the wrong length"));
  CHECK(std::filesystem::file_size(shelf.path / "refused/cut.safetensors.refused") ==
        whole.size() - 9);
}

TEST_CASE("a chunk whose copy pauses stays, and counts once it is whole") {
  Shelf shelf;
  const std::string whole = detail::chunk_bytes(chunk_of(0, 2));
  const std::filesystem::path path = shelf.path / "copy.safetensors";
  const std::size_t so_far = GENERATE(0, 5, 100, 1500);
  REQUIRE(so_far < whole.size());
  write(path, whole.substr(0, so_far));
  make_older(path, std::chrono::minutes(GENERATE(-60, 0, 8)));
  Store store = shelf.open();
  store.refresh();
  CHECK(store.games() == 0);
  CHECK(store.refused() == 0);
  CHECK(std::ranges::count(shelf.warnings, '\n') == 1);
  std::ofstream(path, std::ios::binary | std::ios::app) << whole.substr(so_far);
  store.refresh();
  CHECK(store.games() == 2);
}

TEST_CASE("files that are sound but not ours stay where they are") {
  Shelf shelf;
  write(shelf.path / "net.safetensors", detail::serialise({{{"format", "pt"}}}));
  shelf.open().add(chunk_of(0, 1));
  CHECK_THAT(shelf.warnings, mentions("net.safetensors: is not a chunk"));
  CHECK_THROWS_WITH(shelf.open("chess"), mentions("holds games of connect-four, not of chess"));
  detail::Safetensors later = detail::parse_safetensors(detail::chunk_bytes(chunk_of(1, 1)));
  later.metadata["version"] = "4";
  write(shelf.path / "later.safetensors", detail::serialise(later));
  CHECK_THROWS_WITH(shelf.open(), mentions("later.safetensors: has version 4"));
  CHECK_FALSE(std::filesystem::exists(shelf.path / "refused"));
}

TEST_CASE("a NaN is refused when it is written, with its origin") {
  Shelf shelf;
  Chunk chunk = chunk_of(0, 2);
  chunk.games[1].moves[2].root.draw = NAN;
  CHECK_THROWS_WITH(shelf.open().add(chunk), mentions("worker anna on cpu with net and seed 1") &&
                                                 mentions("game 1 has a value that is NaN"));
  CHECK(std::filesystem::is_empty(shelf.path));
}

TEST_CASE("a game counts once, however often it is stored") {
  Shelf shelf;
  Store one = shelf.open();
  Store other = shelf.open();
  CHECK(one.add(chunk_of(0, 4)) == 4);
  CHECK(one.add(chunk_of(2, 4)) == 2);
  CHECK(other.add(chunk_of(3, 4)) == 4);
  std::filesystem::copy(shelf.path / one.chunks().front().name, shelf.path / "copy.safetensors");
  one.refresh();
  CHECK(one.games() == 7);
  CHECK(one.positions() == 49);
}

TEST_CASE("different games with one seed and number all count when their folders are merged") {
  Shelf shelf;
  Shelf other;
  shelf.open().add(chunk_of(0, 3));
  Chunk chunk = chunk_of(0, 3);
  SECTION("they name different runs") { chunk.origin.run = 5; }
  SECTION("they name no run") {
    for (GameRecord& game : chunk.games) game.moves[3].best.draw = 0.5f;
  }
  other.open().add(chunk);
  Store store = shelf.open();
  shelf.copy_chunks_from(other);
  store.refresh();
  CHECK(store.games() == 6);
  CHECK(store.positions() == 42);
  store.save_index();
  CHECK(shelf.open().games() == 6);
  CHECK(store.add(chunk) == 0);
}

TEST_CASE("chunks of version 1 count by seed and number, and an index of version 1 is renewed") {
  Shelf shelf;
  Chunk later = chunk_of(1, 3, 1);
  later.games[0].moves[0].visits = 99;
  for (const Chunk& chunk : {chunk_of(0, 2), later}) {
    detail::Safetensors file = detail::parse_safetensors(detail::chunk_bytes(chunk));
    file.metadata["version"] = "1";
    file.metadata.erase("run");
    file.metadata.erase("unique_numbers");
    write(shelf.path / (std::to_string(chunk.origin.generation) + ".safetensors"),
          detail::serialise(file));
  }
  detail::Safetensors index = detail::SafetensorsFormat{"hornbeam-index", 1}.start();
  index.metadata["game"] = "connect-four";
  const auto [bytes, time] = detail::FileStamp::of(shelf.path / "0.safetensors");
  index.put<std::uint64_t>("chunks",
                           {bytes, static_cast<std::uint64_t>(time), 0, 1, 2, 13, 0, 0, 0}, {9});
  index.tensors["texts"] = {"U8", {13}, "0.safetensors"};
  index.put<std::uint64_t>("numbers", {0, 1});
  index.put<std::uint32_t>("sizes", {7, 7, 14, 0, 7, 7, 14, 0}, {4});
  write(shelf.path / "index", detail::serialise(index));
  Store store = shelf.open();
  CHECK(store.games() == 4);
  CHECK(store.positions() == 28);
  CHECK(detail::read_index(shelf.path / "index", "connect-four").size() == 2);
  CHECK(store.add(chunk_of(2, 3)) == 1);
  CHECK(shelf.warnings.empty());
}

TEST_CASE("a store keeps ranges of numbers, and nothing for each game") {
  Shelf shelf;
  Store store = shelf.open();
  for (const std::uint64_t odd : {1, 0}) {
    Chunk chunk = chunk_of(0, 0);
    for (std::uint64_t i = 0; i < 1000; ++i) chunk.games.push_back({.number = 2 * i + odd});
    store.add(chunk);
  }
  CHECK(store.games() == 2000);
  CHECK(store.numbers(1).ranges().size() == 1);
  store.save_index();
  CHECK(std::filesystem::file_size(shelf.path / "index") < 2000);
}

TEST_CASE("a set of ranges agrees with a set of numbers") {
  Random random(1);
  const std::uint64_t base = GENERATE(std::uint64_t{0}, UINT64_MAX - 99);
  detail::NumberSet ranges;
  std::array<bool, 100> plain{};
  for (int round = 0; round < 60; ++round) {
    const std::size_t first = random.below(100);
    const std::size_t last = std::min<std::size_t>(first + random.below(4), 99);
    CHECK(ranges.count_within(base + first, base + 99) ==
          static_cast<std::size_t>(std::count(plain.begin() + first, plain.end(), true)));
    ranges.insert(base + first, base + last);
    std::fill(plain.begin() + first, plain.begin() + last + 1, true);
    std::size_t starts = 0;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      if (ranges.contains(base + i) != plain[i]) FAIL("round " << round << ", number " << i);
      starts += plain[i] && (i == 0 || !plain[i - 1]) ? 1 : 0;
    }
    CHECK(ranges.ranges().size() == starts);
  }
}

TEST_CASE("the index spares opening chunks, but is never believed over them") {
  Shelf shelf;
  Store store = shelf.open();
  store.add(chunk_of(0, 2));
  store.add(chunk_of(2, 3, 1));
  store.save_index();
  const std::filesystem::path first = shelf.path / store.chunks().front().name;
  const auto time = std::filesystem::last_write_time(first);
  write(first, std::string(std::filesystem::file_size(first), 'x'));
  std::filesystem::last_write_time(first, time);
  CHECK(shelf.open().chunks() == store.chunks());
  CHECK(shelf.open().positions() == 35);
  SECTION("a chunk has changed") {
    std::filesystem::last_write_time(first, time - std::chrono::hours(1));
  }
  SECTION("a chunk is gone") { std::filesystem::remove(first); }
  SECTION("the index is damaged") { write(shelf.path / "index", "12345678{"); }
  CHECK(shelf.open().games() == 3);
}
