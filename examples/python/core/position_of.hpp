#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "python/core/game_spec.hpp"

// The objects that one game makes. They refer to its spec, which lives as long as the program.
namespace hornbeam::python {

template <class G>
class NetworkOf final : public AnyNetwork {
 public:
  explicit NetworkOf(const Loaded<G>& loaded)
      : evaluator(loaded.model.evaluator), make_(loaded.for_play) {}

  AnyEvaluator<G> evaluator;

  /// Made on first use, since it has a cache, and on a GPU threads, of its own.
  [[nodiscard]] const AnyEvaluator<G>& for_play() const {
    const std::scoped_lock lock(mutex_);
    if (!for_play_) for_play_ = make_ ? make_() : evaluator;
    return *for_play_;
  }

 private:
  std::function<AnyEvaluator<G>()> make_;
  mutable std::mutex mutex_;
  mutable std::optional<AnyEvaluator<G>> for_play_;
};

/// Throws if the object is of another game.
template <class Own>
const Own& own(const OfGame& object, const AnyGame* game) {
  if (object.game == game) return static_cast<const Own&>(object);
  throw Error("an object of " + object.game->layout().game + " was given where one of " +
              game->layout().game + " is needed");
}

template <class Spec>
class PositionOf final : public AnyPosition {
 public:
  using G = typename Spec::G;
  using Move = typename G::Move;

  PositionOf(const Spec& spec, const std::string& start)
      : position(start_of(spec.encoder, start)), opening{start}, spec_(spec) {
    std::ranges::replace(opening.start, '\n', ' ');
  }

  G position;
  Opening<G> opening;

  [[nodiscard]] std::unique_ptr<AnyPosition> copy() const override {
    return std::make_unique<PositionOf>(*this);
  }
  [[nodiscard]] int to_move() const override { return position.to_move(); }
  [[nodiscard]] Layout layout() const override { return layout_of(spec_.encoder, position); }

  [[nodiscard]] std::optional<Numbers> results() const override {
    const auto outcome = position.outcome();
    if (!outcome) return std::nullopt;
    return spec_.numbers(spec_.style.values.of_outcome(*outcome, 0), 0);
  }

  [[nodiscard]] std::vector<double> rewards() const override {
    return {rewards_.begin(), rewards_.end()};
  }

  [[nodiscard]] std::vector<float> probabilities() const override {
    std::vector<float> all;
    if constexpr (HasChance<G>) {
      if (!is_chance_event(position)) return all;
      for (const Move move : legal()) all.push_back(static_cast<float>(position.probability(move)));
    }
    return all;
  }

  [[nodiscard]] std::vector<std::string> legal_moves() const override {
    std::vector<std::string> names;
    for (const Move move : legal()) names.push_back(spec_.text(position, move));
    return names;
  }

  [[nodiscard]] int action(const std::string& move) const override {
    return spec_.action(position, spec_.legal_move(position, move));
  }

  [[nodiscard]] std::string move_of(int action) const override {
    for (const Move move : legal()) {
      if (spec_.action(position, move) == action) return spec_.text(position, move);
    }
    throw Error("the action " + std::to_string(action) + " is not legal here");
  }

  void play(const std::string& move) override {
    const Move next = opening.moves.emplace_back(spec_.legal_move(position, move));
    if constexpr (HasRewards<G>) {
      const int mover = position.to_move();
      const Numbers gains = spec_.numbers(position.play(next), mover);
      for (std::size_t player = 0; player < gains.size(); ++player)
        rewards_[player] += gains[player];
    } else {
      position.play(next);
    }
  }

  void encode(float* planes, float* globals) const override {
    const Layout shape = layout();
    EncodedPosition input;
    input.encode(spec_.encoder, position, shape);
    input.unpack({planes, shape.planes * shape.points()}, std::span(globals, shape.globals));
  }

  [[nodiscard]] std::string text() const override {
    if (spec_.picture) return spec_.picture(position);
    return layout().game + " after " + std::to_string(opening.moves.size()) + " moves";
  }

 private:
  [[nodiscard]] std::vector<Move> legal() const {
    MoveList<Move> moves;
    if (!position.outcome()) position.legal_moves(moves);
    return {moves.begin(), moves.end()};
  }

  const Spec& spec_;
  std::array<double, player_count<G>> rewards_{};
};

template <class Spec>
class SearchOf final : public AnySearch {
 public:
  using G = typename Spec::G;

  SearchOf(const Spec& spec, const AnyGame* game, const G& position, const SearchChoices& choices)
      : spec_(spec),
        game_(game),
        search_(spec.search(position, choices)),
        player_(spec.player(choices)) {}

  Findings run(const AnyNetwork& network, const SearchLimits& limits) override {
    RunOptions<G> options{
        .visits = limits.visits, .threads = limits.threads, .batch = limits.batch};
    if (limits.seconds) options.time = Seconds(*limits.seconds);
    if (limits.poll) options.progress = [&](const Report<G>& /*report*/) { limits.poll(); };
    const Report<G> report = search(own<NetworkOf<G>>(network, game_), options);
    Findings found{estimate(report.value), numbers(report.value), {},
                   report.visits,          report.counters,       report.elapsed.count()};
    for (const MoveReport<G>& move : report.moves) {
      found.moves.push_back({spec_.text(search_.position(), move.move), move.visits, move.prior,
                             move.policy, estimate(move.value), names(move.line),
                             numbers(move.value)});
    }
    return found;
  }

  void advance(const std::string& move) override {
    search_.advance(spec_.legal_move(search_.position(), move));
  }

  [[nodiscard]] std::string sample_move(double temperature) const override {
    const G& position = search_.position();
    const auto move =
        is_players_turn() ? player_->sample_move(position, temperature) : std::nullopt;
    return spec_.text(position, move ? *move : search_.sample_move(temperature));
  }

 private:
  [[nodiscard]] bool is_players_turn() const { return player_ && !search_.position().outcome(); }

  Report<G> search(const NetworkOf<G>& network, const RunOptions<G>& options) {
    if (is_players_turn()) return player_->analyze(search_.position(), network.for_play(), options);
    if (spec_.style.before_search && !search_.position().outcome()) {
      spec_.style.before_search(search_, search_.root().value());
    }
    return search_.run(network.evaluator, options);
  }

  [[nodiscard]] Estimate estimate(const ValueOf<G>& value) const {
    return estimate_for(spec_.encoder, value, search_.position().to_move());
  }

  [[nodiscard]] Numbers numbers(const ValueOf<G>& value) const {
    return spec_.numbers(value, search_.position().to_move());
  }

  [[nodiscard]] std::vector<std::string> names(const std::vector<typename G::Move>& line) const {
    std::vector<std::string> all{spec_.text(search_.position(), line.front())};
    if (line.size() == 1) return all;
    G position = search_.position();
    for (std::size_t i = 1; i < line.size(); ++i) {
      position.play(line[i - 1]);
      MoveList<typename G::Move> legal;
      position.legal_moves(legal);
      if (!legal.contains(line[i])) break;  // In a graph, the line may be another history's.
      all.push_back(spec_.text(position, line[i]));
    }
    return all;
  }

  const Spec& spec_;
  const AnyGame* game_;
  decltype(spec_.search(std::declval<G>(),
                        {})) search_;  ///< Beside a player, it only keeps the position.
  std::unique_ptr<AnyPlayer<G>> player_;
};

template <Encoder E>
class WindowOf final : public AnyWindow {
 public:
  WindowOf(const WindowOptions& options, const E& encoder) : window_(options, encoder) {}

  void update(Store& store, std::uint64_t newest) override { window_.update(store, newest); }
  [[nodiscard]] std::array<std::uint64_t, 3> sizes() const override {
    return {window_.games(), window_.positions(), window_.memory_bytes()};
  }
  [[nodiscard]] Layout layout(std::uint64_t seed) const override { return window_.layout(seed); }
  void sample(std::uint64_t seed, const Samples& out) const override { window_.sample(seed, out); }

 private:
  Window<E> window_;
};

}  // namespace hornbeam::python
