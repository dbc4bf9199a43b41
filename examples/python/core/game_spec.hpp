#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/nets/native/evaluator.hpp"
#include "hornbeam/search/uct.hpp"

#include "engines/common/model.hpp"
#include "python/core/any_game.hpp"
#include "python/core/player_of.hpp"

namespace hornbeam::python {

template <class G>
concept HasChance = GameTraits<G>::chance;
template <class G>
concept HasRewards = GameTraits<G>::rewards;

/// A game's own rule or UCT, chosen at run time so that the search is compiled once.
template <class Rule>
struct OwnOrUct {
  Rule own{};
  std::optional<Uct> uct{};

  [[nodiscard]] auto scorer(const ParentStats& parent) const {
    return [usual = own.scorer(parent), other = uct ? std::optional(uct->scorer(parent))
                                                    : std::nullopt](const ChildStats& child) {
      return other ? (*other)(child) : usual(child);
    };
  }
};

template <class G>
struct Loaded {
  tools::Model<G> model;  ///< With the network's raw outputs.
  /// Makes the evaluator that an engine would search with. If empty, it is the model's.
  std::function<AnyEvaluator<G>()> for_play{};
};

/// `load(backend)` returns the network's evaluator, whose `with` takes `play_options`.
template <class G>
Loaded<G> load_for_play(const tools::Settings& settings, auto load, const auto& play_options) {
  const auto replicas = tools::load_on_each_device(settings, load);
  return {tools::network_model<G>(settings, replicas), [=] {
            auto playing = replicas;
            for (auto& replica : playing) replica.network = replica.network.with(play_options);
            return tools::network_model<G>(settings, playing).evaluator;
          }};
}

/// What Python gets of a game. Only the encoder is needed.
template <class E, class Rule = Puct>
struct GameSpec {
  using G = typename E::Game;
  using Move = typename G::Move;

  E encoder{};
  SelfplayStyle<G, OwnOrUct<Rule>> style{};
  /// By default, a network of our own format.
  std::function<Loaded<G>(const tools::Settings&)> load{};
  /// By default, only what `text` gives is understood.
  std::function<Move(const G&, const std::string&)> parse_move{};
  std::function<std::string(const G&)> picture{};
  std::vector<int> action_pairs{};
  /// By default, a search is as in self-play.
  std::function<std::unique_ptr<AnyPlayer<G>>(const SearchChoices&)> make_player{};
  /// Not in Go, whose player leaves dead stones for the agreement that these matches do not have.
  bool player_plays_matches = false;
  float policy_temperature = 1;  ///< For the player's searches with a Python function.

  /// Null for a game without one, and for UCT.
  [[nodiscard]] std::unique_ptr<AnyPlayer<G>> player(const SearchChoices& choices) const {
    return make_player && !choices.uct ? make_player(choices) : nullptr;
  }

  [[nodiscard]] int action(const G& position, Move move) const {
    return stored_action(encoder, position, move, layout_of(encoder, position).actions);
  }

  /// What each player gets of a value that `viewer` sees.
  [[nodiscard]] Numbers numbers(const ValueOf<G>& value, int viewer) const {
    if constexpr (ValuedByPlayer<G>) {
      const PlayerNumbers<G> all = by_player<G>(value, viewer);
      return {all.begin(), all.end()};
    } else {
      const float own = estimate_of(encoder, value).win_minus_loss;
      return viewer == 0 ? Numbers{own, 0 - own} : Numbers{0 - own, own};  // Never -0.
    }
  }

  /// The game's value model, with this discount if there is one.
  [[nodiscard]] ValuesOf<G> values(std::optional<float> discount) const {
    ValuesOf<G> model = style.values;
    if constexpr (value_kind<G> == ValueKind::returns) {
      model.discount = discount.value_or(model.discount);
    } else if (discount) {
      throw Error("a discount needs a game with returns, and " + encoder.layout().game +
                  " has none");
    }
    return model;
  }

  /// Without the trait `move_text`, a move is called by its action.
  [[nodiscard]] std::string text(const G& position, Move move) const {
    if constexpr (requires { requires GameTraits<G>::move_text; }) return position.move_text(move);
    return std::to_string(action(position, move));
  }

  [[nodiscard]] Move legal_move(const G& position, const std::string& name) const {
    if (position.outcome())
      throw Error("the move " + tools::quote(name) + " comes after the end of the game");
    MoveList<Move> legal;
    position.legal_moves(legal);
    const std::optional<Move> parsed =
        parse_move ? std::optional(parse_move(position, name)) : std::nullopt;
    for (const Move move : legal) {
      if (parsed ? move == *parsed : text(position, move) == name) return move;
    }
    throw Error("the move " + tools::quote(name) + " is not legal here");
  }

  [[nodiscard]] Search<G, OwnOrUct<Rule>> search(const G& position,
                                                 const SearchChoices& choices) const {
    SearchOptions options = style.search;
    apply(choices, options);
    OwnOrUct<Rule> rule = style.rule;
    if (choices.uct) {
      options.proofs = Proofs::none;
      options.recompute.reset();
      rule.uct = Uct{choices.exploration.value_or(Uct{}.c)};
    } else if (choices.exploration) {
      puct_of(rule.own).c_init = *choices.exploration;
    }
    Search made(position, options, rule);
    made.set_values(values(choices.discount));
    return made;
  }
};

}  // namespace hornbeam::python
