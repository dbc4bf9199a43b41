#pragma once

#include "hornbeam/games/go/sgf.hpp"
#include "hornbeam/games/go/sgf_notes.hpp"

#include "fuzz/notes.hpp"
#include "fuzz/target.hpp"

namespace fuzz::sgf_notes {

inline std::vector<go::SgfGame> games_in(std::string_view text) {
  std::vector<go::SgfGame> games;
  go::for_each_sgf_game(text, "SGF",
                        {[&](go::SgfGame game) { games.push_back(std::move(game)); },
                         [](const std::string& /*cause*/) {}},
                        {.stops_at_bad_move = true});
  return games;
}

/// With a note on every move, or on none.
inline std::string annotated(std::string_view text, bool has_notes) {
  const go::SgfNote note{0.25f, -1.5f, go::SgfNote::Judgement::bad, "Bad by 1.5", {{}, {}}};
  std::vector<go::SgfNotes> all;
  for (const go::SgfGame& game : games_in(text)) {
    all.push_back({game.offset});
    if (has_notes) all.back() = {game.offset, {0.5f}, std::vector(game.moves.size(), note)};
  }
  return surely([&] { return go::annotate_sgf(text, all); });
}

inline void run(std::string_view bytes) {
  const std::vector<go::SgfGame> before = games_in(bytes);
  const std::string noted = annotated(bytes, true);
  // In a legacy encoding a value's end is guessed from what follows it. Where that is damage, the
  // guess may change as a note is removed.
  const bool is_utf8 = hornbeam::detail::is_utf8(bytes);
  const std::string letters = hornbeam::detail::upper_case(bytes);
  if (!is_utf8 && letters.find("HBN") != letters.npos) return;
  const std::vector<go::SgfGame> after = surely([&] { return games_in(noted); });
  require(before.size() == after.size(), "the games stay in: " + noted);
  std::vector<std::size_t> offsets;
  for (std::size_t i = 0; i < before.size(); ++i) {
    require(before[i].moves == after[i].moves && before[i].edits == after[i].edits,
            "the main line stays in: " + noted);
    offsets.push_back(after[i].offset);
  }
  surely([&] { return go::sgf_comments(noted, offsets); });
  surely([&] { return go::declare_utf8(noted, offsets); });
  // A displaced property comes back under its plain name, however the user has spelt it.
  if (is_utf8 && letters.find('H') == letters.npos && letters.find('K') == letters.npos)
    require_only_notes_added(bytes, noted, annotated, "();");  // A root may gain its semicolon.
}

inline Seeds seeds() {
  const std::string game =
      "mail\r\n(;SZ[9]C[a\\]];B[aa]C[b]TE[1](;W[bb];AE[aa];B[]AW[cc](;W[dd])(;W[ee]))(;W[ff]))"
      "(B[aa]C[\x95\\];W[bb]B[cc];W[zz];B[dd])";
  return {game, annotated(game, true), game.substr(0, game.find("(B[")),
          "(;CA[UTF-16];B[aa]SBKV[1]SBKS[2];W[bb]BM[2])"};
}

}  // namespace fuzz::sgf_notes
