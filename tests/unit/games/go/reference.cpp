#include <set>

#include "hornbeam/games/go/sgf.hpp"

#include "support/json_lines.hpp"
#include "unit/games/go/games.hpp"

using namespace go_games;

TEST_CASE("legal moves, phases and scores are KataGo's", "[reference]") {
  for (const auto& record : reference_lines("go/expected/rules.jsonl")) {
    INFO("position " << record["id"]);
    const Position position = recorded(record);
    std::set<std::string> illegal;
    std::set<std::string> legal_occupied;
    const std::vector<Move> legal = legal_moves(position);
    for (int i = 0; i < position.width() * position.height(); ++i) {
      const Move move = Move::at(i % position.width(), i / position.width());
      const bool is_legal = std::ranges::count(legal, move) == 1;
      const bool is_empty = position.at(move) == Color::none;
      if (is_legal != is_empty)
        (is_legal ? legal_occupied : illegal).insert(position.move_text(move));
    }
    CHECK(rows_of(position) == record["board"].get<std::vector<std::string>>());
    CHECK(position.color_to_move() == parse_color(record["to_move"].get<std::string>()));
    CHECK(illegal == record["illegal"].get<std::set<std::string>>());
    CHECK(legal_occupied == record["legal_occupied"].get<std::set<std::string>>());
    CHECK(position.phase() == record["phase"].get<int>());
    CHECK(position.no_result() == record["no_result"].get<bool>());
    REQUIRE(position.outcome().has_value() == record["game_over"].get<bool>());
    if (record["white_margin"].is_null()) continue;
    CHECK(position.outcome()->white_margin == record["white_margin"].get<float>());
  }
}

TEST_CASE("published records give their known boards", "[reference]") {
  for (const auto& record : reference_lines("go/sgf/expected.jsonl")) {
    INFO(record["file"]);
    const SgfFile collection =
        read_sgf(reference_file("go/sgf/" + record["file"].get<std::string>()));
    CHECK(collection.skipped.count == 0);
    REQUIRE(collection.games.size() == record["games_in_file"].get<std::size_t>());
    const SgfGame& game = collection.games[record["game"].get<std::size_t>()];
    CHECK(game.warnings.empty());
    if (record["komi"].is_null()) {
      // The list knows only KM. One record has its komi as KO, in Japanese.
      CHECK(game.komi == (game.info.contains("KO") ? std::optional(6.5f) : std::nullopt));
    } else {
      CHECK(game.komi == record["komi"].get<float>());
      CHECK(game.info.at("KM") == record["komi_text"].get<std::string>());
    }
    CHECK(game.moves.size() == record["main_line_moves"].get<std::size_t>());
    CHECK(std::ranges::count(game.moves, Move::pass(), &Turn::move) == record["passes"].get<int>());
    CHECK(rows_of(game.position()) == record["final_board"].get<std::vector<std::string>>());
  }
}
