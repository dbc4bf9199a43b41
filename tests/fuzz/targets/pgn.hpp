#pragma once

#include "hornbeam/games/chess/pgn.hpp"

#include "fuzz/games.hpp"
#include "fuzz/target.hpp"

namespace fuzz::pgn {

inline void run(std::string_view bytes) {
  for (const chess::PgnGame& game : chess::parse_pgn(bytes).games) {
    // The writer adds the tags that are required, which may take a game past the limit.
    if (game.tags.size() + 10 > chess::detail::max_tags_in_game) continue;
    const std::string text = to_pgn(game);
    const chess::PgnFile again = chess::parse_pgn(text);
    require(again.games.size() == 1 && again.games[0].moves == game.moves &&
                again.games[0].result == game.result &&
                to_fen(again.games[0].start) == to_fen(game.start),
            "this reads back: " + text);
  }
}

inline Seeds seeds() {
  Seeds all{"A title\r\n\r\n1. e4 {a} $1 e5?! (1... c5 (1... e6)) 2. Nf3 -- ; note\n% escape\n1-0"};
  all.push_back("[FEN \"1k5r/8/8/8/8/8/P7/K7 w k - 0 9;\"]\n9. a3N O-O 10. <> Rf1+ 11. Kb1 *");
  const std::vector<std::string> comments{"[%clk 0:05:00]", "", "good"};
  for (const std::string_view fen : {chess::start_fen.data(), busy_fen, chess960_fen}) {
    chess::PgnGame game = to_pgn_game(played_on(chess::parse_fen(fen), 20));
    game.tags = {{"White", "R\u00E9ti \"R\""}, {"ECO", "A00"}};
    all.push_back(to_pgn(game, comments));
  }
  return all;
}

}  // namespace fuzz::pgn
