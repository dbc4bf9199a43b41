#include <string>
#include <utility>
#include <vector>

#include "hornbeam/games/chess/epd.hpp"

#include "helpers.hpp"
#include "support/catch.hpp"

namespace hornbeam::chess {

TEST_CASE("an untidy FEN is read as the clean one") {
  const std::string board = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";
  for (const char* rest : {" w KQkq -", "  w\tKQkq  -  0  1 \r\n", " W qkQK - 0 0", "/ w HAha - 0",
                           " w KQkq \xE2\x80\x93\xC2\xA0 0 1", " w KQkq", " w KQkq - 0 1;"}) {
    std::vector<std::string> warnings;
    CHECK(to_fen(parse_fen(board + rest, {}, &warnings)) == start_fen);
    CHECK(warnings.empty());
  }
  CHECK(parse_fen("\xEF\xBB\xBF\"" + std::string(start_fen) + '"') == Position{});
}

TEST_CASE("rights that the pieces rule out are dropped with a warning") {
  std::vector<std::string> warnings;
  CHECK(to_fen(parse_fen("r2k3r/8/8/8/8/8/8/4K2R w KQkq e6", {}, &warnings)) ==
        "r2k3r/8/8/8/8/8/8/4K2R w K - 0 1");
  REQUIRE(warnings.size() == 4);
  CHECK_THAT(warnings[0], mentions("dropped the castling right Q"));
  CHECK_THAT(warnings[3], mentions("dropped the en-passant square e6"));
  CHECK(to_fen(parse_fen("r6r/4k3/8/8/8/8/8/4K1RR w HGha", {.chess960 = true})) ==
        "r6r/4k3/8/8/8/8/8/4K1RR w K - 0 1");
  CHECK(to_fen(parse_fen("4k3/8/8/8/4P3/8/8/4K3 b - e3")) == "4k3/8/8/8/4P3/8/8/4K3 b - e3 0 1");
}

TEST_CASE("X-FEN names the outermost rook and Shredder-FEN any") {
  const std::string board = "rr1k2rr/8/8/8/8/8/8/RR1K2RR w ";
  CHECK(to_fen(parse_fen(board + "KBgq", {.chess960 = true})) == board + "HBga - 0 1");
  CHECK(parse_fen(board + "GB").chess960());
  CHECK_FALSE(parse_fen("4k3/8/8/8/8/8/8/4K2R w H").chess960());
}

TEST_CASE("a position may have more pieces than a game gives") {
  // The counts are python-chess's.
  const std::pair<const char*, std::size_t> cases[] = {
      {"k7/8/8/8/8/P7/PPPPPPPP/K7 w", 16},
      {"QQQQQQBk/Q5RB/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w", 271},
      {"NNNNNBBk/NNNNNBNN/NNNNNNBN/NNNNNNNN/8/8/NNNNNNNN/KNNNNNNN w", 77}};
  for (const auto& [fen, count] : cases) {
    MoveList<Move> moves;
    parse_fen(fen).legal_moves(moves);
    CHECK(moves.size() == count);
  }
}

TEST_CASE("an impossible FEN is refused with the cause") {
  const std::pair<const char*, const char*> cases[] = {
      {" ", "is empty"},
      {"k7/8/8/8/8/8/K7 w", "8 ranks but has 7"},
      {"k7/8/8/8/8/8/8/K6 w", "rank 1 has 7 squares"},
      {"k7/8/8/8/8/8/8/K7QQ w", "rank 1 has 10 squares"},
      {"k7/8/8/8/3X4/8/8/K7 w", "rank 4 has 'X'"},
      {"k7/8/8/8/8/8/8/K7", "side to move (w or b) is missing"},
      {"k7/8/8/8/8/8/8/K7 x", "must be w or b"},
      {"8/8/8/8/8/8/8/K7 w", "Black has no king"},
      {"k7/8/8/8/8/8/8/K6K w", "White has 2 kings"},
      {"k6P/8/8/8/8/8/8/K7 w", "a pawn cannot stand on h8"},
      {"k7/8/8/8/8/8/R7/K7 w", "Black is in check, but it is White's move"},
      {"8/8/8/8/8/8/8/Kk6 b", "White is in check"},
      {"k7/8/8/8/8/8/8/K7 w Z", "castling field has 'Z'"},
      {"k7/8/8/8/8/8/8/K7 w - e9", "en-passant field"},
      {"k7/8/8/8/8/8/8/K7 w - - -1 1", "halfmove clock"},
      {"k7/8/8/8/8/8/8/K7 w - - 0 99999999999", "move number"},
      {"k7/8/8/8/8/8/8/K7 w - - 0 1 moves", "unexpected 'moves'"}};
  for (const auto& [fen, cause] : cases) CHECK_THROWS_WITH(parse_fen(fen), mentions(cause));
}

TEST_CASE("one parser reads every way of writing a move") {
  const Position position = parse_fen("r3k3/1P6/8/3pP3/2p5/1P3N2/8/RN2KB1R w KQq d6");
  const std::pair<const char*, std::vector<const char*>> cases[] = {
      {"f3d4",
       {"Nd4", "Nxd4+!?", "Nfd4", "Nf3-d4", "nd4", "F3D4", "\xE2\x99\x98\x64\x34", " Nd4\r"}},
      {"b1d2", {"Nbd2", "N1d2", "Nb1d2", "b1d2"}},
      {"b3c4", {"bxc4", "bc4", "b3:c4", "Pbxc4", "B3C4"}},
      {"f1c4", {"Bxc4", "Bc4", "Bf1xc4"}},
      {"f1d3", {"Bd3", "bd3", "BD3"}},
      {"b3b4", {"b4", "B4"}},
      {"e5d6", {"exd6", "exd6 e.p.", "exd6ep"}},
      {"b7a8q", {"bxa8=Q+", "bxa8Q", "ba8(Q)", "b7a8Q"}},
      {"b7b8b", {"b8=B", "b8b", "b7b8b"}}};
  for (const auto& [uci, spellings] : cases) {
    for (const char* text : spellings) CHECK(to_uci(parse_move(position, text)) == uci);
  }
  CHECK_THROWS_WITH(parse_move(position, "Nd2"), mentions("'Nd2' is ambiguous"));
  CHECK_THROWS_WITH(parse_move(position, "BXC4"), mentions("is ambiguous"));
  CHECK_THROWS_WITH(parse_move(position, "b7b8"), mentions("needs a piece to promote to"));
  CHECK_THROWS_WITH(parse_move(position, "b8=K"), mentions("needs a piece to promote to"));
  for (const char* text : {"O-O", "e1g1", "d6", "b3b4q", "Bb4", "Qf3d4"}) {
    CHECK_THROWS_WITH(parse_move(position, text), mentions("is illegal in r3k3/"));
  }
  for (const char* text : {"", "e9", "0000", "Nb", "hello", "e2e4e5"}) {
    CHECK_THROWS_WITH(parse_move(position, text), mentions("is not a move"));
  }
}

TEST_CASE("castling is read in both forms and written in the one asked for") {
  const Position position = parse_fen("4k3/8/8/8/8/8/8/R3K2R w KQ");
  const Move move = parse_move(position, "O-O-O");
  for (const char* text : {"e1c1", "e1a1", "0-0-0", "o-o-o+", "OOO", "Ke1-c1"}) {
    CHECK(parse_move(position, text) == move);
  }
  CHECK(to_uci(move) == "e1c1");
  CHECK(to_uci(move, true) == "e1a1");
  CHECK(to_uci(Move{}) == "0000");

  const Position shuffled = parse_fen("4k3/8/8/8/8/8/8/5K1R w H");
  CHECK_FALSE(parse_move(shuffled, "f1g1").is_castling());
  CHECK(to_uci(parse_move(shuffled, "O-O")) == "f1h1");
}

TEST_CASE("SAN says no more than it must") {
  const auto san = [](std::string_view fen, std::string_view uci) {
    return to_san(parse_fen(fen), parse_move(parse_fen(fen), uci));
  };
  const char* queens = "8/7k/1Q1Q4/8/1Q6/8/8/K7 w";
  CHECK(san(queens, "d6c5") == "Qdc5");
  CHECK(san(queens, "b4c5") == "Q4c5");
  CHECK(san(queens, "b6c5") == "Qb6c5");
  CHECK(san("4r2k/8/8/8/8/8/4N3/1N2K3 w", "b1c3") == "Nc3");
  CHECK(san("r6k/1P4pp/8/8/8/8/8/4K3 w", "b7a8r") == "bxa8=R#");
  CHECK(san("8/4k3/8/3pP3/8/8/8/4K3 w - d6", "e5d6") == "exd6+");
  CHECK(san("5k2/8/8/8/8/8/8/4K2R w K", "e1g1") == "O-O+");
}

TEST_CASE("every move of random games survives SAN and UCI") {
  Random random(3);
  for (const Position& start : varied_starts()) {
    for (std::size_t plies = 0; plies < 60; ++plies) {
      const Position position = random_game(start, random, plies);
      for (const Move move : moves_in(position)) {
        REQUIRE(parse_move(position, to_san(position, move)) == move);
        REQUIRE(parse_move(position, to_uci(move)) == move);
        REQUIRE(parse_move(position, to_uci(move, true)) == move);
      }
    }
  }
}

TEST_CASE("EPD operations are split, and set the clocks") {
  const EpdRecord record = detail::parse_epd_line(
      R"(k7/8/8/8/8/8/8/K6R b - - bm Kb8  Ka7;id "a; \"b\""; noop; HMVC 7; fmvn 31)");
  CHECK(to_fen(record.position) == "k7/8/8/8/8/8/8/K6R b - - 7 31");
  REQUIRE(record.operations.size() == 5);
  CHECK(record.operations[0] == EpdOperation{"bm", {"Kb8", "Ka7"}});
  CHECK(record.operands("id").front() == "a; \"b\"");
  CHECK(record.operands("am").empty());
  CHECK(detail::parse_epd_line(std::string(start_fen) + ";D1 20").operands("D1").front() == "20");
  CHECK_THROWS_WITH(detail::parse_epd_line(std::string(start_fen) + " id \"x;"),
                    mentions("is not closed"));
}

TEST_CASE("a bad line of EPD is named, counted and skipped") {
  const std::string text =
      "My positions\r\n\r\n# easy\r\nk7/8/8/8/8/8/8/K6R w K - 3 9\r\n"
      "8/8/8/8/8/8/8/K7 w - -\rk7/8/8/8/8/8/8/K6Q b - - id x;";
  for (const std::string& bytes : {text, as_utf16(text)}) {
    const EpdFile file = parse_epd(bytes, "set.epd");
    REQUIRE(file.records.size() == 2);
    CHECK(file.records[0].position.move_number() == 9);
    CHECK_THAT(file.records[0].warnings.at(0), mentions("set.epd: line 4: "));
    CHECK(file.records[1].line == 6);
    CHECK(file.skipped.count == 2);
    CHECK_THAT(file.skipped.messages.at(1), mentions("set.epd: line 5: ") && mentions("no king"));
  }
}

}  // namespace hornbeam::chess
