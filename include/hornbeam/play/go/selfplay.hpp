#pragma once

#include <string>
#include <vector>

#include "hornbeam/nets/katago/encoder.hpp"
#include "hornbeam/play/go/ending.hpp"
#include "hornbeam/play/go/rule.hpp"
#include "hornbeam/play/selfplay/options.hpp"

namespace hornbeam::go {

/// Self-play with KataGo's search. Moves that cannot change who owns anything are left out, which
/// ends the games of a network that knows nothing yet.
template <class R = KatagoPuct>
SelfplayStyle<Position, R> selfplay_style(const Values& values = {}) {
  const auto before_search = [](Search<Position, R>& search, const Value& expected) {
    if (search.root().visits() == 0) {
      search.set_values(centered_on(search.values(), search.position(), expected));
    }
    std::vector<Move> moves = playable_moves(search.position());
    const bool is_all =
        std::ssize(moves) > detail::Inside::of(search.position()).legal_points().count();
    if (!is_all) search.restrict_root(std::move(moves));
  };
  return {
      .search = {.recompute = katago_recompute}, .values = values, .before_search = before_search};
}

/// A game so far as an opening. If its moves cannot simply be played again in turn, its stones are
/// set up instead.
inline Opening<Position> opening_of(const Position& position) {
  Setup setup = position.setup();
  const std::vector<Turn> turns = position.history();
  setup.to_move = turns.empty() ? position.color_to_move() : turns.front().color;
  Opening<Position> opening{katago::Encoder::start_text(setup)};
  Position again(setup);
  for (const auto [color, move] : turns) {
    if (color != again.color_to_move() || !again.is_legal(move) || again.game_over()) break;
    again.play(move);
    opening.moves.push_back(move);
  }
  if (opening.moves.size() == turns.size() && again.to_move() == position.to_move()) return opening;
  const SgfGame::Edit* none = nullptr;
  return {katago::Encoder::start_text(detail::edited(position, none, none).setup())};
}

}  // namespace hornbeam::go
