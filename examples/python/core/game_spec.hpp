#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/nets/native/evaluator.hpp"

#include "engines/common/model.hpp"
#include "python/core/any_game.hpp"
#include "python/core/player_of.hpp"

namespace hornbeam::python {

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
  using PlainSearch = Search<G, OwnOrUct<Rule>>;
  /// Then the positions are those of run_time_game.hpp.
  static constexpr bool at_run_time = trait_flags<G>.run_time_rules;

  E encoder{};
  SelfplayStyle<G, OwnOrUct<Rule>> style{};
  /// By default, a network of our own format.
  std::function<Loaded<G>(const tools::Settings&)> load{};
  /// By default, only what `text` gives is understood.
  std::function<Move(const G&, const std::string&)> parse_move{};
  std::function<std::string(const G&)> picture{};
  std::vector<int> action_pairs{};
  /// By default, a search is as in self-play.
  std::optional<PlayerSpec<G>> player{};
  float policy_temperature = 1;  ///< For the player's searches with a Python function.
  PictureOptions<G> drawing{};   ///< By default, a board is the text of `picture`.
  std::function<ValueFields(ValuesOf<G>&)> value_fields = usual_fields<ValuesOf<G>>;
  TraitFlags traits = trait_flags<G>;

  [[nodiscard]] int action(const G& position, Move move) const {
    return stored_action(encoder, position, move, layout_of(encoder, position).actions);
  }

  /// What each player gets of a value that `viewer` sees.
  [[nodiscard]] Numbers numbers(const ValueOf<G>& value, int viewer) const {
    if constexpr (ValuedByPlayer<G>) {
      const PlayerNumbers<G> all = by_player<G>(value, viewer);
      return {all.begin(), all.begin() + value_layout_of(encoder).players};
    } else {
      const float own = estimate_of(encoder, value).win_minus_loss;
      return viewer == 0 ? Numbers{own, 0 - own} : Numbers{0 - own, own};  // Never -0.
    }
  }

  /// `model`, with what Python has set.
  [[nodiscard]] ValuesOf<G> values(const SearchChoices& choices, ValuesOf<G> model) const {
    const bool returns = value_layout_of(encoder).kind == ValueKind::returns;
    if (!returns && (choices.rescale || choices.values.contains("discount"))) {
      throw Error(std::string(choices.rescale ? "rescaling" : "a discount") +
                  " needs a game with returns, and " + encoder.layout().game + " has none");
    }
    if (!choices.values.empty()) set_fields(value_fields(model), choices);
    if constexpr (value_kind<G> == ValueKind::returns)
      model.rescale = choices.rescale.value_or(model.rescale);
    return model;
  }

  [[nodiscard]] OwnOrUct<Rule> rule(const SearchChoices& choices) const {
    if (choices.puct.variance_scaling != 0 && ValuedByPlayer<G> && value_outputs<G> > 1)
      throw Error("variance_scaling cannot be combined with a value for each player");
    OwnOrUct<Rule> chosen{style.rule.own, choices.uct};
    if constexpr (has_puct) puct_of(chosen.own) = choices.puct;
    if constexpr (requires { chosen.own.utility_radius = 1; })
      chosen.own.utility_radius = values(choices, style.values).utility_radius();
    return chosen;
  }

  [[nodiscard]] SearchChoices plain_choices() const {
    SearchChoices choices{style.search};
    if constexpr (has_puct) choices.puct = puct_of(style.rule.own);
    return choices;
  }

  /// Without the trait `move_text`, a move is called by its action.
  [[nodiscard]] std::string text(const G& position, Move move) const {
    if constexpr (trait_flags<G>.move_text) return position.move_text(move);
    return std::to_string(action(position, move));
  }

  [[nodiscard]] AnyMove name(const G& position, Move move) const {
    if constexpr (at_run_time) {
      if (auto object = position.state().move_object(move)) return {{}, std::move(object)};
    }
    return {text(position, move)};
  }

  [[nodiscard]] Move legal_move(const G& position, const AnyMove& given) const {
    const auto refuse = [&](const char* cause) {
      return Error("the move " + tools::quote(given.text) + cause);
    };
    if (position.outcome()) throw refuse(" comes after the end of the game");
    if (const std::optional<Move> move = find(position, given)) return *move;
    throw refuse(" is not legal here");
  }

  /// The position as a search with these options wants it.
  [[nodiscard]] static G as_root(const G& position, [[maybe_unused]] const SearchOptions& options) {
    if constexpr (at_run_time) {
      if (position.should_keep_states()) return position.keeping_states(options.memory_bytes);
    }
    return position;
  }

  [[nodiscard]] PlainSearch search(const G& position, const SearchChoices& choices) const {
    PlainSearch made(as_root(position, choices.options), choices.options, rule(choices));
    made.set_values(values(choices, style.values));
    return made;
  }

 private:
  static constexpr bool has_puct = requires(Rule rule) { puct_of(rule) = Puct {}; };

  [[nodiscard]] std::optional<Move> find(const G& position, const AnyMove& given) const {
    if constexpr (at_run_time) {
      if (position.rules().has_objects) return position.state().find(given);
    }
    MoveList<Move> legal;
    position.legal_moves(legal);
    const std::optional<Move> parsed =
        parse_move ? std::optional(parse_move(position, given.text)) : std::nullopt;
    for (const Move move : legal) {
      if (parsed ? move == *parsed : text(position, move) == given.text) return move;
    }
    return std::nullopt;
  }
};

}  // namespace hornbeam::python
