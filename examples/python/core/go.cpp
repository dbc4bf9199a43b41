#include "hornbeam/nets/katago/evaluator.hpp"
#include "hornbeam/play/go/player.hpp"
#include "hornbeam/play/go/selfplay.hpp"

#include "engines/go/picture.hpp"
#include "python/core/game_of.hpp"

namespace hornbeam::python {
namespace {

Loaded<go::Position> load_go(const tools::Settings& settings) {
  const auto on = [&](const nn::Backend& backend) {
    return katago::Evaluator(katago::load(tools::to_path(settings.net)), backend);
  };
  return load_for_play<go::Position>(settings, on, katago::options_for_play());
}

ValueFields go_fields(go::Values& values) {
  return {{"win_factor", &values.win_factor},
          {"static_score_factor", &values.static_score_factor},
          {"dynamic_score_factor", &values.dynamic_score_factor},
          {"dynamic_scale", &values.dynamic_scale},
          {"no_result_utility", &values.no_result_utility}};
}

GameSpec<katago::Encoder, go::KatagoPuct> go_spec() {
  GameSpec<katago::Encoder, go::KatagoPuct> spec;
  spec.style = go::selfplay_style<OwnOrUct<go::KatagoPuct>>();
  spec.load = load_go;
  spec.parse_move = go::parse_move;
  spec.picture = [](const go::Position& position) { return go::to_sgf(position); };
  spec.player = player_spec<go::Position, go::Player, go::PlayerOptions>(
      go::Scope{.playable_only = true}, /*plays_matches=*/false);
  spec.drawing = go_engine::picture_options();
  spec.value_fields = go_fields;
  return spec;
}

const Registration go_game(go_spec());

}  // namespace
}  // namespace hornbeam::python
