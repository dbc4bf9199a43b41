#pragma once

#include "hornbeam/games/go/sgf.hpp"

#include "fuzz/games.hpp"
#include "fuzz/target.hpp"

/// SGF, and within it the names of rules.
namespace fuzz::sgf {

inline void check_game(const go::SgfGame& game) {
  const go::ReplayOptions replay{.play = {.prevent_cleanup = true, .black_run_is_handicap = true}};
  const go::Position position = game.position(replay);
  const std::string text = surely([&] { return to_sgf(position, game.info); });
  const go::Position again =
      surely([&] { return go::parse_sgf(text).games.at(0).position(replay); });
  require(again.history() == position.history() && again.rules() == position.rules() &&
              again.komi() == position.komi() && again.setup().stones == position.setup().stones &&
              again.color_to_move() == position.color_to_move() &&
              again.handicap() == position.handicap(),
          "this reads back: " + text);
  require(surely([&] { return go::parse_rules(rules_json(again.rules())); }) == again.rules(),
          "rules read back from JSON");
}

inline void run(std::string_view bytes) {
  for (const go::SgfGame& game : go::parse_sgf(bytes).games) check_game(game);
}

inline Seeds seeds() {
  const go::Rules japanese = go::parse_rules("japanese");
  const go::Rules unnamed{.ko = go::Ko::situational, .button = true};
  const go::Setup handicap{.stones = go::fixed_handicap(3, 19, 19), .to_move = go::Color::white};
  return {
      to_sgf(played_on(go::Position({3, 3, japanese}), 30), {{"PB", "a]\\"}}, {"note"}),
      to_sgf(played_on(go::Position({5, 4, unnamed}), 30)),
      to_sgf(played_on(go::Position(handicap), 6)),
      "mail\n(;SiZe[9]KM[375]AP[fox]HA[2];W[tt](;AE[aa:cc]AW[dd]PL[2])(;B[]))(;C[\x95\\];B[aa])",
      to_sgf(go::Position({2, 2, go::parse_rules("chinese-ogs")})),
      "(;SZ[3*3]KO[\x8D\x95 6\x96\xDA]HD[0]RU[Chinese, Go])",
      "(;SZ[3]AB[aa][aa]AW[ab][ba];B[cc];B[cb];W[bb];W[])",
      "(;RU[koSIMPLEscoreTERRITORYkomi6.5];B[aa];W[];B[bb])",
      "(;RU[" + rules_json(japanese) + "])"};
}

}  // namespace fuzz::sgf
