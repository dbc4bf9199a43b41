#pragma once

#include <memory>
#include <random>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/eval/rollout.hpp"
#include "hornbeam/eval/uniform.hpp"
#include "hornbeam/play/match.hpp"
#include "hornbeam/play/selfplay.hpp"

#include "python/core/run_time_game.hpp"
#include "python/core/search_batch_of.hpp"

namespace hornbeam::python {

template <Encoder E>
class WindowOf final : public AnyWindow {
 public:
  WindowOf(const WindowOptions& options, const E& encoder) : window_(options, encoder) {}

  void update(Store& store, std::uint64_t newest, const Poll& poll) override {
    window_.update(store, newest, poll);
  }
  [[nodiscard]] std::array<std::uint64_t, 3> sizes() const override {
    return {window_.games(), window_.positions(), window_.memory_bytes()};
  }
  [[nodiscard]] Layout layout(std::uint64_t seed) const override { return window_.layout(seed); }
  void sample(std::uint64_t seed, const Samples& out) const override { window_.sample(seed, out); }

 private:
  Window<E> window_;
};

template <Encoder E, class Rule>
class GameOf final : public AnyGame {
 public:
  using Spec = GameSpec<E, Rule>;
  using G = typename E::Game;

  explicit GameOf(const Spec& spec) : spec_(spec) {}

  [[nodiscard]] Layout layout() const override { return spec_.encoder.layout(); }
  [[nodiscard]] std::vector<int> action_pairs() const override { return spec_.action_pairs; }

  [[nodiscard]] ValueLayout value_layout() const override { return value_layout_of(spec_.encoder); }
  [[nodiscard]] bool has_chance() const override { return spec_.traits.chance; }

  [[nodiscard]] std::unique_ptr<AnyPosition> position(const std::string& start) const override {
    return std::make_unique<PositionOf<Spec>>(shared_from_this(), spec_, start);
  }

  [[nodiscard]] std::shared_ptr<AnyNetwork> uniform() const override {
    return adopt({tools::plain_model<G>("uniform", UniformEvaluator{})});
  }

  [[nodiscard]] std::shared_ptr<AnyNetwork> rollouts(std::size_t max_moves) const override {
    using Rollouts = std::conditional_t<Spec::at_run_time, RunTimeRollouts, RolloutEvaluator>;
    return adopt({tools::plain_model<G>("rollouts", Rollouts{max_moves})});
  }

  [[nodiscard]] std::shared_ptr<AnyNetwork> load(const tools::Settings& settings) const override {
    if (spec_.load) return adopt(spec_.load(settings));
    const auto on = [&](const nn::Backend& backend) {
      return native::Evaluator<E>(tools::to_path(settings.net), backend, spec_.encoder);
    };
    return adopt({tools::network_model<G>(settings, tools::load_on_each_device(settings, on))});
  }

  [[nodiscard]] std::shared_ptr<AnyNetwork> wrap(ArrayFunction function) const override {
    const auto with = [this, function](float temperature, std::uint64_t fingerprint) {
      return AnyEvaluator<G>(ArrayEvaluator<E>(spec_.encoder, function, temperature, fingerprint));
    };
    const auto network = adopt({tools::plain_model<G>("function", with(1, 0)),
                                [this, with] { return with(spec_.policy_temperature, 0); }});
    // Nothing is known of a function, so the games of no two count as the same.
    network->for_self_play = with(1, combined_hash(std::random_device{}(), std::random_device{}()));
    network->is_function = true;
    network->takes_any_batch = function.batch == 0;
    return network;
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
            {.move = spec_.name(position, found.moves[i]), .prior = found.priors[i]});
      }
    }
    return all;
  }

  [[nodiscard]] SearchChoices default_choices(Use use) const override {
    const bool by_player = spec_.player && (use == Use::analysis ||
                                            (use == Use::match && spec_.player->plays_matches));
    return by_player ? spec_.player->choices : spec_.plain_choices();
  }

  [[nodiscard]] std::shared_ptr<AnySearch> search(const AnyPosition& position,
                                                  const SearchChoices& choices) const override {
    return std::make_shared<SearchOf<Spec>>(shared_from_this(), spec_, ours(position), choices);
  }

  [[nodiscard]] std::unique_ptr<AnySearchBatch> search_batch(
      const Positions& positions, const SearchChoices& choices) const override {
    std::vector<std::shared_ptr<SearchOf<Spec>>> searches;
    SearchChoices each = choices;
    for (const AnyPosition* position : positions) {
      searches.push_back(
          std::make_shared<SearchOf<Spec>>(shared_from_this(), spec_, ours(*position), each));
      ++each.options.seed;
    }
    return std::make_unique<SearchBatchOf<E, Spec>>(spec_, std::move(searches));
  }

  [[nodiscard]] std::unique_ptr<AnyWindow> window(const WindowOptions& options) const override {
    auto made = std::make_unique<WindowOf<E>>(options, spec_.encoder);
    made->game = shared_from_this();
    return made;
  }

  SelfplayProgress selfplay(const AnyNetwork& network, Store& store, const SelfplayOptions& options,
                            const SearchChoices& choices, const Positions& openings,
                            const NewerNetwork& newer) const override {
    std::vector<Opening<G>> book;
    for (const AnyPosition* position : openings) book.push_back(ours(*position).opening);
    auto style = spec_.style;
    style.search = choices.options;
    style.rule = spec_.rule(choices);
    style.values = spec_.values(choices, style.values);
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
    if constexpr (player_count<G> == 2 || Spec::at_run_time) {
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
    return own<PositionOf<Spec>>(position, *this);
  }

  [[nodiscard]] const AnyEvaluator<G>& evaluator_of(const AnyNetwork& network) const {
    return own<NetworkOf<G>>(network, *this).evaluator;
  }

  [[nodiscard]] std::vector<G> games_of(const Positions& positions) const {
    std::vector<G> games;
    for (const AnyPosition* position : positions) games.push_back(ours(*position).position);
    return games;
  }

  [[nodiscard]] SelfplayNetwork<G> for_selfplay(const AnyNetwork& network) const {
    return {own<NetworkOf<G>>(network, *this).for_self_play, tools::without_folders(network.name),
            network.device, network.generation};
  }

  [[nodiscard]] std::shared_ptr<NetworkOf<G>> adopt(const Loaded<G>& loaded) const {
    const tools::Model<G>& model = loaded.model;
    auto network = std::make_shared<NetworkOf<G>>(loaded);
    network->game = shared_from_this();
    network->name = model.info.name;
    network->device = model.info.backend;
    network->generation = model.info.generation;
    return network;
  }

  [[nodiscard]] static RunOptions<G> limits_of(const Contestant& who) {
    // An evaluator that answers on the spot would only be made weaker by batches.
    const std::size_t batch = who.batch > 0 ? who.batch : who.choices.uct ? 1 : 0;
    return {
        .visits = who.visits, .batch = batch, .progress = [&who](const Report<G>&) { who.poll(); }};
  }

  [[nodiscard]] MakePlayer<G> own_players(const Contestant& who) const {
    const AnyEvaluator<G>& evaluator = own<NetworkOf<G>>(*who.network, *this).for_play();
    return [this, &who, &evaluator](std::size_t number) {
      SearchChoices choices = who.choices;
      choices.options.seed = combined_hash(choices.options.seed, number);
      const std::shared_ptr player =
          spec_.player->make(evaluator, choices, spec_.values(choices, spec_.player->values));
      return [&who, player](const G& position, auto /*moves*/) {
        who.poll();
        return std::optional(player->analyze(position, limits_of(who), {}).best_move);
      };
    };
  }

  [[nodiscard]] MakePlayer<G> players(const Contestant& who) const {
    if (who.choices.by_player) return own_players(who);
    return [this, &who, &evaluator = evaluator_of(*who.network)](std::size_t number) {
      return [&, number](const G& position, auto moves) {
        who.poll();
        SearchChoices choices = who.choices;
        choices.options.seed = combined_hash(choices.options.seed, number, moves.size());
        auto search = spec_.search(position, choices);
        if (spec_.style.before_search) spec_.style.before_search(search, {});
        return std::optional(search.run(evaluator, limits_of(who)).best_move);
      };
    };
  }

  Spec spec_;
};

/// A variable of this type, at namespace scope, gives Python a game under its layout's name.
template <class E, class Rule = Puct>
struct Registration {
  explicit Registration(const GameSpec<E, Rule>& spec = {}) {
    const std::string name = layout_of(spec.encoder).game;
    registered_games()[name] = std::make_shared<GameOf<E, Rule>>(spec);
  }
};

}  // namespace hornbeam::python
