#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/eval/rollout.hpp"
#include "hornbeam/eval/uniform.hpp"
#include "hornbeam/play/match.hpp"
#include "hornbeam/play/selfplay.hpp"

#include "python/core/array_evaluator.hpp"
#include "python/core/objects.hpp"

namespace hornbeam::python {

template <Encoder E, class Rule>
class GameOf final : public AnyGame {
 public:
  using Spec = GameSpec<E, Rule>;
  using G = typename E::Game;

  explicit GameOf(Spec spec) : spec_(std::move(spec)) {}

  [[nodiscard]] Layout layout() const override { return spec_.encoder.layout(); }
  [[nodiscard]] std::vector<int> action_pairs() const override { return spec_.action_pairs; }

  [[nodiscard]] ValueLayout value_layout() const override {
    ValueLayout shape{player_count<G>, HasChance<G>, value_kind<G>, value_outputs<G>};
    if constexpr (ValuedByPlayer<G>) shape.bound = value_bound<G>();
    return shape;
  }

  [[nodiscard]] std::unique_ptr<AnyPosition> position(const std::string& start) const override {
    auto made = std::make_unique<PositionOf<Spec>>(spec_, start);
    made->game = this;
    return made;
  }

  [[nodiscard]] std::shared_ptr<AnyNetwork> load(const tools::Settings& settings) const override {
    if (settings.net == "uniform")
      return adopt({tools::plain_model<G>("uniform", UniformEvaluator{})});
    if (settings.net == "rollouts")
      return adopt({tools::plain_model<G>("rollouts", RolloutEvaluator{})});
    if (spec_.load) return adopt(spec_.load(settings));
    const auto on = [&](const nn::Backend& backend) {
      return native::Evaluator<E>(tools::to_path(settings.net), backend, spec_.encoder);
    };
    return adopt({tools::network_model<G>(settings, tools::load_on_each_device(settings, on))});
  }

  [[nodiscard]] std::shared_ptr<AnyNetwork> wrap(ArrayFunction function,
                                                 std::size_t batch) const override {
    const auto with = [this, function = std::move(function), batch](float temperature) {
      return ArrayEvaluator<E>(spec_.encoder, function, batch, temperature);
    };
    return adopt({tools::plain_model<G>("function", with(1)),
                  [this, with] { return AnyEvaluator<G>(with(spec_.policy_temperature)); }});
  }

  [[nodiscard]] std::vector<Findings> evaluate(const AnyNetwork& network,
                                               const Positions& positions) const override {
    const std::vector<G> games = games_of(positions);
    std::vector<Findings> all;
    for (const Evaluation<G>& found : hornbeam::evaluate<G>(evaluator_of(network), games)) {
      const G& position = games[all.size()];
      const int player = position.to_move();
      Findings& next = all.emplace_back(Findings{estimate_for(spec_.encoder, found.value, player),
                                                 spec_.numbers(found.value, player)});
      for (std::size_t i = 0; i < found.moves.size(); ++i) {
        next.moves.push_back(
            {.move = spec_.text(position, found.moves[i]), .prior = found.priors[i]});
      }
    }
    return all;
  }

  [[nodiscard]] std::unique_ptr<AnySearch> search(const AnyPosition& position,
                                                  const SearchChoices& choices) const override {
    return std::make_unique<SearchOf<Spec>>(spec_, this, ours(position).position, choices);
  }

  [[nodiscard]] std::unique_ptr<AnyWindow> window(const WindowOptions& options) const override {
    return std::make_unique<WindowOf<E>>(options, spec_.encoder);
  }

  SelfplayProgress selfplay(const AnyNetwork& network, Store& store, const SelfplayOptions& options,
                            std::optional<float> discount, const Positions& openings,
                            const NewerNetwork& newer) const override {
    std::vector<Opening<G>> book;
    for (const AnyPosition* position : openings) book.push_back(ours(*position).opening);
    auto style = spec_.style;
    style.values = spec_.values(discount);
    if (!book.empty()) {
      style.opening = [&](std::uint64_t number, Random&) { return book[number % book.size()]; };
    }
    style.newer_network = [&]() -> std::optional<SelfplayNetwork<G>> {
      if (const auto found = newer()) return for_selfplay(*found);
      return std::nullopt;
    };
    return hornbeam::selfplay(spec_.encoder, for_selfplay(network), store, options, style);
  }

  [[nodiscard]] MatchScore match(const Contestant& first, const Contestant& second,
                                 const Positions& openings,
                                 const MatchOptions& options) const override {
    if constexpr (player_count<G> == 2) {
      return play_match<G>(games_of(openings), players(first), players(second), options);
    } else {
      throw Error("a match is for two players, but " + layout().game + " has " +
                  std::to_string(player_count<G>) + ". Play a series.");
    }
  }

  [[nodiscard]] std::vector<MeanScore> series(const std::vector<Contestant>& entrants,
                                              const Positions& openings,
                                              const SeriesOptions& options) const override {
    std::vector<MakePlayer<G>> makers;
    makers.reserve(entrants.size());
    for (const Contestant& entrant : entrants) makers.push_back(players(entrant));
    return play_series<G>(games_of(openings), makers, options);
  }

 private:
  [[nodiscard]] const PositionOf<Spec>& ours(const AnyPosition& position) const {
    return own<PositionOf<Spec>>(position, this);
  }

  [[nodiscard]] const AnyEvaluator<G>& evaluator_of(const AnyNetwork& network) const {
    return own<NetworkOf<G>>(network, this).evaluator;
  }

  [[nodiscard]] std::vector<G> games_of(const Positions& positions) const {
    std::vector<G> games;
    for (const AnyPosition* position : positions) games.push_back(ours(*position).position);
    return games;
  }

  [[nodiscard]] SelfplayNetwork<G> for_selfplay(const AnyNetwork& network) const {
    return {evaluator_of(network), tools::without_folders(network.name), network.device,
            network.generation};
  }

  [[nodiscard]] std::shared_ptr<AnyNetwork> adopt(const Loaded<G>& loaded) const {
    const tools::Model<G>& model = loaded.model;
    auto network = std::make_shared<NetworkOf<G>>(loaded);
    network->game = this;
    network->name = model.info.name;
    network->device = model.info.backend;
    network->generation = model.info.generation;
    return network;
  }

  [[nodiscard]] MakePlayer<G> own_players(const Contestant& who) const {
    const AnyEvaluator<G>& evaluator = own<NetworkOf<G>>(*who.network, this).for_play();
    return [this, &who, &evaluator](std::size_t number) {
      SearchChoices choices = who.choices;
      choices.seed = combined_hash(choices.seed, number);
      return
          [&, player = std::shared_ptr(spec_.player(choices))](const G& position, auto /*moves*/) {
            return std::optional(
                player->analyze(position, evaluator, {.visits = who.visits, .batch = who.batch})
                    .best_move);
          };
    };
  }

  [[nodiscard]] MakePlayer<G> players(const Contestant& who) const {
    if (spec_.player_plays_matches && !who.choices.uct) return own_players(who);
    // An evaluator that answers on the spot would only be made weaker by batches.
    const std::size_t batch = who.batch > 0 ? who.batch : who.choices.uct ? 1 : 0;
    return [this, &who, batch, &evaluator = evaluator_of(*who.network)](std::size_t number) {
      return [&, number, batch](const G& position, auto moves) {
        SearchChoices choices = who.choices;
        choices.seed = combined_hash(choices.seed, number, moves.size());
        auto search = spec_.search(position, choices);
        if (spec_.style.before_search) spec_.style.before_search(search, {});
        return std::optional(
            search.run(evaluator, {.visits = who.visits, .batch = batch}).best_move);
      };
    };
  }

  Spec spec_;
};

/// A variable of this type, at namespace scope, gives Python a game under its layout's name.
template <class E, class Rule = Puct>
struct Registration {
  explicit Registration(GameSpec<E, Rule> spec = {}) {
    const std::string name = layout_of(spec.encoder).game;
    registered_games()[name] = std::make_unique<GameOf<E, Rule>>(std::move(spec));
  }
};

}  // namespace hornbeam::python
