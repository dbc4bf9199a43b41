#pragma once

#include "hornbeam/games/chess/pgn.hpp"
#include "hornbeam/games/chess/pgn_notes.hpp"

#include "fuzz/notes.hpp"
#include "fuzz/target.hpp"

namespace fuzz::pgn_notes {

inline std::vector<chess::PgnGame> games_in(std::string_view text) {
  std::vector<chess::PgnGame> games;
  chess::for_each_pgn_game(text, "PGN",
                           {[&](chess::PgnGame game) { games.push_back(std::move(game)); },
                            [](const std::string& /*cause*/) {}});
  return games;
}

/// With a note on every move, or on none.
inline std::string annotated(std::string_view text, bool has_notes) {
  std::vector<chess::PgnNotes> all;
  for (const chess::PgnGame& game : games_in(text)) {
    all.push_back({game.offsets});
    if (has_notes) all.back().moves.assign(game.moves.size(), {"-0.5", 2, "Bad by 1.5", "1.a3 a6"});
  }
  return surely([&] { return chess::annotate_pgn(text, all); });
}

/// There the reader goes by the number of line breaks, which notes may change.
inline bool has_late_move_one(std::string_view text, const chess::PgnGame& game) {
  if (game.moves.size() < 2) return false;
  const std::string_view rest = text.substr(game.offsets[2], game.offsets.back() - game.offsets[2]);
  chess::detail::PgnLexer lexer(rest);
  using Kind = chess::detail::PgnToken::Kind;
  int depth = 0;
  for (chess::detail::PgnToken token; (token = lexer.next()).kind != Kind::end;) {
    depth += (token.kind == Kind::open_variation) - (token.kind == Kind::close_variation);
    if (depth == 0 && token.text.starts_with("1.")) return true;
  }
  return false;
}

/// The same holds for whether such a tag starts a game.
inline bool has_unclosed_tag(std::string_view text) {
  chess::detail::PgnLexer lexer(text);
  using Kind = chess::detail::PgnToken::Kind;
  for (Kind kind; (kind = lexer.next().kind) != Kind::end;) {
    if (kind == Kind::unclosed_tag) return true;
  }
  return false;
}

inline void run(std::string_view bytes) {
  const std::string noted = annotated(bytes, true);
  if (has_unclosed_tag(bytes)) return;
  const std::vector<chess::PgnGame> before = games_in(bytes);
  for (const chess::PgnGame& game : before) {
    if (has_late_move_one(bytes, game)) return;
  }
  const std::vector<chess::PgnGame> after = games_in(noted);
  require(before.size() == after.size(), "the games stay in: " + noted);
  for (std::size_t i = 0; i < before.size(); ++i) {
    require(before[i].moves == after[i].moves && before[i].tags == after[i].tags &&
                before[i].result == after[i].result,
            "the main line stays in: " + noted);
    surely([&] { return chess::pgn_comments(noted, after[i].offsets); });
  }
  if (bytes.find("[%hb") == bytes.npos) require_only_notes_added(bytes, noted, annotated);
}

inline Seeds seeds() {
  const std::string game =
      "[White \"a\"]\r\n\r\n{intro} 1. e4!? {a [%eval 0.2] [%clk 0:05:00]} $14 e5 $1 (1... c5 {)} "
      "(1... e6)) 2. Nf3 -- ; note\r\n% escape\r\n3. Ke3 Nc6 1-0\r\n\r\n1. d4, d5 +/- *";
  return {game, annotated(game, true)};
}

}  // namespace fuzz::pgn_notes
