#include "hornbeam/nets/katago/evaluator.hpp"
#include "hornbeam/play/go/player.hpp"
#include "hornbeam/play/go/selfplay.hpp"

#include "python/core/game_of.hpp"

namespace hornbeam::python {
namespace {

Loaded<go::Position> load_go(const tools::Settings& settings) {
  const auto on = [&](const nn::Backend& backend) {
    return katago::Evaluator(katago::load(tools::to_path(settings.net)), backend);
  };
  return load_for_play<go::Position>(settings, on, katago::options_for_play());
}

std::unique_ptr<AnyPlayer<go::Position>> make_go_player(const SearchChoices& choices) {
  using Player = PlayerOf<go::Position, go::Player, go::PlayerOptions, go::Scope>;
  return std::make_unique<Player>(choices, [](const go::Position& position) {
    return go::Scope{go::playable_moves(position)};
  });
}

const Registration<katago::Encoder, go::KatagoPuct> go_game(
    {.style = go::selfplay_style<OwnOrUct<go::KatagoPuct>>(),
     .load = load_go,
     .parse_move = go::parse_move,
     .picture = [](const go::Position& position) { return go::to_sgf(position); },
     .make_player = make_go_player});

}  // namespace
}  // namespace hornbeam::python
