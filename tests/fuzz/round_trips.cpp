// Random contents through each writer and back. PGN, SGF, moves and trees have theirs beside their
// other tests.
#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "support/catch.hpp"
#include "targets/chunk.hpp"
#include "targets/json.hpp"
#include "targets/notation.hpp"
#include "targets/v6.hpp"

namespace fuzz {
namespace {

std::string awkward_text(Random& random) {
  const std::vector<std::string> parts{"a", " ", "\"", "\\", "[", "{", ":", "\u00E9", "\u265E"};
  std::string text = "a";
  for (std::size_t left = random.below(12); left > 0; --left)
    text += parts[random.below(parts.size())];
  return text + 'z';
}

Estimate random_estimate(Random& random) {
  const auto number = [&] { return static_cast<float>(random.uniform()); };
  return {2 * number() - 1, number(), 100 * number()};
}

/// With its policy in the order of the legal moves, and one more visit than that has.
MoveRecord random_search(const chess::Position& position, chess::Move move, Random& random) {
  MoveRecord record{lc0::Encoder::action(position, move, 0), 1, random_estimate(random),
                    random_estimate(random), random_estimate(random)};
  MoveList<chess::Move> legal;
  position.legal_moves(legal);
  for (const chess::Move each : legal) {
    if (each != move && random.below(2) == 0) continue;
    record.policy.push_back({static_cast<std::int16_t>(lc0::Encoder::action(position, each, 0)),
                             static_cast<std::int16_t>(1 + random.below(800))});
    record.visits += record.policy.back().count;
  }
  return record;
}

GameRecord random_record(Random& random) {
  const std::vector<std::string> starts{"", busy_fen, "chess960 " + std::string(chess960_fen)};
  GameRecord game{.number = random.next(),
                  .start = starts[random.below(starts.size())],
                  .result = static_cast<float>(random.below(3)) - 1};
  chess::Position position = lc0::Encoder::start(game.start);
  const chess::Position end =
      played_on(position, 1 + static_cast<int>(random.below(60)), random.next());
  for (const chess::Move move : end.moves()) {
    game.moves.push_back(random_search(position, move, random));
    position.play(move);
  }
  game.finish = end.outcome() ? Finish::rules : static_cast<Finish>(1 + random.below(2));
  return game;
}

}  // namespace

TEST_CASE("random games survive V6 records") {
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    CAPTURE(round);
    const GameRecord game = random_record(random);
    const std::vector<GameRecord> read = lc0::read_v6(file_with(lc0::to_v6(game)));
    REQUIRE(read.size() == 1);
    CHECK(read[0].moves == game.moves);
    CHECK(read[0].result == game.result);
    CHECK(read[0].finish == game.finish);
  }
}

TEST_CASE("random games survive a chunk, and its summary survives the index") {
  Random random(2);
  for (int round = 0; round < 10; ++round) {
    CAPTURE(round);
    Chunk chunk{"chess",
                1858,
                {random.next(), random.next(), awkward_text(random), "", awkward_text(random)}};
    for (int i = 0; i < round % 4; ++i) chunk.games.push_back(random_record(random));
    CHECK(read_chunk(file_with(detail::chunk_bytes(chunk))) == chunk);
    const std::string index =
        detail::index_bytes("chess", {{awkward_text(random), detail::summarise(chunk, {5, -6})}});
    CHECK(detail::index_bytes("chess", detail::read_index(file_with(index), "chess")) == index);
  }
}

TEST_CASE("random positions survive FEN and EPD") {
  Random random(3);
  for (int round = 0; round < 60; ++round) {
    const chess::Position start = chess::parse_fen(round % 2 == 0 ? busy_fen : chess960_fen);
    const std::string fen = to_fen(played_on(start, round, random.next()));
    CHECK(to_fen(chess::parse_fen(fen)) == fen);
    CHECK(to_fen(chess::parse_epd(fen + " id \"a\";").records.at(0).position) == fen);
  }
}

TEST_CASE("random games survive a journal") {
  Random random(4);
  const tools::Json identity{{"first", awkward_text(random)}};
  const std::string file = file_with("").string();
  std::vector<tools::JournalEntry> written;
  for (std::size_t game = 0; game < 5; ++game) {
    written.push_back({.game = {.number = game, .result = static_cast<int>(random.below(3)) - 1},
                       .detail = awkward_text(random),
                       .names = {awkward_text(random), awkward_text(random)},
                       .record = awkward_text(random) + "\r\n"});
    written.back().spending[1].seconds = random.uniform();
    tools::Journal({file}, {identity}).add(written.back());
  }
  const auto fields = [](const tools::JournalEntry& e) {
    return std::tie(e.game.number, e.game.result, e.detail, e.names, e.record,
                    e.spending[1].seconds);
  };
  CHECK(std::ranges::equal(tools::Journal({file}, {identity}).entries(), written, {}, fields,
                           fields));
}

}  // namespace fuzz
