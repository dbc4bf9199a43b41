// In one file, because much of what a game takes to compile is the same for all.
#include "python/core/game_of.hpp"
#include "python/core/run_time_game.hpp"

namespace hornbeam::python {
namespace {

/// For each game of self-play, whose searches have some hundreds of nodes.
constexpr std::size_t self_play_state_bytes = std::size_t{8} << 20;

template <class Values>
std::shared_ptr<AnyGame> make_game(const std::shared_ptr<const Rules>& rules, Values values) {
  using G = RunTimeGame<Values>;
  GameSpec<RunTimeEncoder<Values>> spec{.encoder = {rules}};
  spec.style.values = values;
  spec.style.before_search = [](auto& search, const auto& /*expected*/) {
    if (search.position().should_keep_states())
      search.reset(search.position().keeping_states(self_play_state_bytes));
  };
  spec.picture = [](const G& position) { return position.state().text(); };
  spec.traits = rules->traits;
  return std::make_shared<GameOf<RunTimeEncoder<Values>, Puct>>(spec);
}

}  // namespace

std::shared_ptr<AnyGame> game_with(const std::shared_ptr<const Rules>& rules) {
  if (rules->values.kind == ValueKind::wdl) return make_game(rules, WdlValues{});
  PerPlayerValues values;
  values.bound = rules->values.bound;
  values.discount = rules->discount;
  if (rules->values.kind == ValueKind::bounded) values.rescale = Rescale::none;
  return make_game(rules, values);
}

}  // namespace hornbeam::python
