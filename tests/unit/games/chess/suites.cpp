#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <map>
#include <string>

#include "hornbeam/games/chess/epd.hpp"
#include "hornbeam/games/chess/perft.hpp"
#include "hornbeam/games/chess/pgn.hpp"

#include "helpers.hpp"
#include "support/catch.hpp"
#include "support/reference.hpp"

namespace hornbeam::chess {

namespace {

std::vector<EpdRecord> suite(const std::string& name, std::size_t lines) {
  const EpdFile file = read_epd(reference_file("chess/suites/" + name + ".epd"),
                                {.chess960 = name.ends_with("960")});
  CAPTURE(file.skipped.messages);
  CHECK(file.skipped.count == 0);
  REQUIRE(file.records.size() == lines);
  for (const EpdRecord& record : file.records) REQUIRE(record.warnings.empty());
  return file.records;
}

/// Checks every count of at most `most` leaves, and says how far that reached.
std::string check_perft(const std::string& name, std::size_t lines, std::uint64_t most) {
  std::map<int, std::pair<int, int>> checked_of_listed;
  for (const EpdRecord& record : suite(name, lines)) {
    for (const EpdOperation& level : record.operations) {
      const int depth = std::stoi(level.opcode.substr(1));
      const std::uint64_t expected = std::stoull(level.operands.at(0));
      ++checked_of_listed[depth].second;
      if (expected > most) continue;
      ++checked_of_listed[depth].first;
      INFO(name << ", line " << record.line << ", depth " << depth);
      REQUIRE(perft(record.position, depth) == expected);
    }
  }
  std::string reach = name;
  for (const auto& [depth, counts] : checked_of_listed) {
    reach += " D" + std::to_string(depth) + ":" + std::to_string(counts.first) + "/" +
             std::to_string(counts.second);
  }
  return reach;
}

/// Whether the side to move, after `move`, is mated within `moves` more of the other side's.
bool forces_mate(Position& position, Move move, int moves) {
  position.play(move);
  const std::vector<Move> replies = moves_in(position);
  const auto loses = [&](Move reply) {
    position.play(reply);
    const std::vector<Move> tries = moves_in(position);
    const bool mated = std::any_of(tries.begin(), tries.end(), [&](Move next) {
      return forces_mate(position, next, moves - 1);
    });
    position.undo();
    return mated;
  };
  const bool mates = replies.empty()
                         ? position.ending() == Ending::checkmate
                         : moves > 0 && std::all_of(replies.begin(), replies.end(), loses);
  position.undo();
  return mates;
}

}  // namespace

TEST_CASE("the perft suites are right at shallow depths", "[reference]") {
  check_perft("perft-standard", 126, 500'000);
  check_perft("perft-tricky", 23, 5'000'000);
  check_perft("perft-chess960", 905, 100'000);
}

// All of it is 500 billion leaves. HORNBEAM_PERFT_LEAVES leaves out the larger counts.
TEST_CASE("the perft suites are right at every depth", "[reference][.deep]") {
  const char* limit = std::getenv("HORNBEAM_PERFT_LEAVES");
  const std::uint64_t most =
      limit != nullptr ? std::stoull(limit) : std::numeric_limits<std::uint64_t>::max();
  SECTION("standard") { WARN(check_perft("perft-standard", 126, most)); }
  SECTION("tricky") { WARN(check_perft("perft-tricky", 23, most)); }
  SECTION("chess960") { WARN(check_perft("perft-chess960", 905, most)); }
}

TEST_CASE("the best moves of the test suites are read, and written back alike", "[reference]") {
  for (const EpdRecord& record : suite("wac", 300)) {
    REQUIRE_FALSE(record.operands("bm").empty());
    for (const std::string& text : record.operands("bm")) {
      const std::string san = to_san(record.position, parse_move(record.position, text));
      CHECK(detail::trim(san, "+#") == detail::trim(text, "+#"));
    }
  }
  for (const EpdRecord& record : suite("mates-games", 130)) {
    for (const std::string& text : record.operands("bm")) {
      CHECK(to_san(record.position, parse_move(record.position, text)) == text);
    }
  }
}

TEST_CASE("the composed mates in one and two are mates", "[reference]") {
  for (EpdRecord record : suite("mates-composed", 297)) {
    const int length = std::stoi(record.operands("dm").front());
    if (length > 2) continue;
    const std::vector<Move> moves = moves_in(record.position);
    CHECK(std::any_of(moves.begin(), moves.end(),
                      [&](Move move) { return forces_mate(record.position, move, length - 1); }));
  }
}

TEST_CASE("the moves of each opening lead to its position", "[reference]") {
  for (const EpdRecord& record : suite("openings", 500)) {
    const Position played = after(start_fen, record.operands("c0").front());
    CHECK(to_fen(played) == to_fen(record.position));
  }
}

TEST_CASE("every game of the PGN collection is read, and survives writing", "[reference]") {
  std::size_t games = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(reference_file("chess/suites/pgn"))) {
    INFO(entry.path());
    const PgnFile file = read_pgn(entry.path());
    CAPTURE(file.skipped.messages);
    CHECK(file.skipped.count == 0);
    games += file.games.size();
    for (const PgnGame& game : file.games) {
      if (!game.tag("PlyCount").empty())
        CHECK(std::to_string(game.moves.size()) == game.tag("PlyCount"));
      CHECK(game.result == game.tag("Result"));
      CHECK(game.warnings.empty());
      CHECK(parse_pgn(to_pgn(game)).games.at(0).position() == game.position());
    }
  }
  CHECK(games == 25);
}

}  // namespace hornbeam::chess
