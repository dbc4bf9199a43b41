#include "hornbeam/games/chess/notation.hpp"
#include "hornbeam/nets/lc0/encoder.hpp"
#include "hornbeam/nets/lc0/evaluator.hpp"
#include "hornbeam/play/chess/player.hpp"

#include "engines/chess/picture.hpp"
#include "python/core/game_of.hpp"

namespace hornbeam::python {
namespace {

Loaded<chess::Position> load_chess(const tools::Settings& settings) {
  const auto on = [&](const nn::Backend& backend) {
    return lc0::Evaluator(lc0::load(tools::to_path(settings.net)), backend);
  };
  return load_for_play<chess::Position>(settings, on, lc0::options_for_play());
}

GameSpec<lc0::Encoder> chess_spec() {
  GameSpec<lc0::Encoder> spec;
  spec.style.search.proofs = Proofs::any;
  spec.style.search.twofold_draws = true;
  spec.style.rule.own = chess::lc0_puct;
  spec.player = player_spec<chess::Position, chess::Player, chess::PlayerOptions>(
      chess::Scope{}, /*plays_matches=*/true);
  spec.drawing = chess_engine::picture_options();
  spec.policy_temperature = lc0::options_for_play().policy_temperature;
  spec.load = load_chess;
  spec.parse_move = chess::parse_move;
  spec.picture = chess::to_fen;
  for (const auto& [from, to] : lc0::policy_squares()) spec.action_pairs.push_back(64 * from + to);
  return spec;
}

const Registration chess_game(chess_spec());

}  // namespace
}  // namespace hornbeam::python
