#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/core/any_game.hpp"

// Plain data crosses as tuples, in the order of the fields of the package's data classes, and
// options come as objects with attributes.
namespace hornbeam::python {

namespace nb = nanobind;

using Floats = nb::ndarray<float, nb::c_contig, nb::device::cpu>;
using ConstFloats = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

inline std::span<float> span_of(const Floats& array) { return {array.data(), array.size()}; }

inline nb::object to_numpy(std::vector<float> values, const std::vector<std::size_t>& shape) {
  values.reserve(1);  // An empty array needs an address too.
  auto* owned = new std::vector<float>(std::move(values));
  const nb::capsule owner(
      owned, [](void* kept) noexcept { delete static_cast<std::vector<float>*>(kept); });
  return nb::cast(nb::ndarray<nb::numpy, float>(owned->data(), shape.size(), shape.data(), owner));
}

inline nb::tuple to_python(const Layout& layout) {
  const ValueLayout values = registered_games().at(layout.game)->value_layout();
  constexpr std::array kinds{"wdl", "bounded", "returns"};
  return nb::make_tuple(layout.game, layout.width, layout.height, layout.planes, layout.actions,
                        layout.globals, layout.symmetries, values.players, values.chance,
                        kinds.at(static_cast<std::size_t>(values.kind)), values.outputs,
                        values.bound);
}

inline nb::tuple to_python(std::span<const float> numbers) {
  nb::list all;
  for (const float number : numbers) all.append(number);
  return nb::tuple(all);
}

inline nb::tuple to_python(const Estimate& value) {
  return nb::make_tuple(value.win_minus_loss, value.draw, value.extra);
}

inline nb::tuple to_python(const Origin& origin) {
  return nb::make_tuple(origin.generation, origin.seed, origin.network, origin.device,
                        origin.worker, origin.run, origin.unique_numbers);
}

inline nb::tuple to_python(const Findings& found) {
  nb::list moves;
  for (const MoveFinding& move : found.moves) {
    moves.append(nb::make_tuple(move.move, move.visits, move.prior, move.policy,
                                to_python(move.value), move.line, to_python(move.values)));
  }
  return nb::make_tuple(to_python(found.value), moves, found.visits, found.counters.evaluations,
                        found.counters.cache_hits, found.seconds, to_python(found.values));
}

inline nb::tuple to_python(const SelfplayProgress& now) {
  return nb::make_tuple(now.games, now.waiting, now.played, now.moves, now.evaluations,
                        now.cache_hits, now.batches, now.batch_size, now.resignations,
                        now.checked_resignations, now.false_resignations, now.generation,
                        now.elapsed.count());
}

inline nb::tuple to_python(const GameRecord& game) {
  const PlayerRecord& stored = game.by_player;
  nb::list moves;
  const auto row = [&](std::span<const float> all) {
    return to_python(all.subspan(moves.size() * stored.players(), stored.players()));
  };
  for (const MoveRecord& move : game.moves) {
    nb::dict policy;
    for (const auto [action, count] : move.policy) policy[nb::int_(action)] = count;
    moves.append(nb::make_tuple(move.action, policy, move.visits, to_python(move.best),
                                to_python(move.root), to_python(move.played),
                                static_cast<int>(move.kind), row(stored.values),
                                row(stored.rewards)));
  }
  return nb::make_tuple(game.number, moves, game.result, static_cast<int>(game.finish), game.start,
                        game.would_resign, to_python(stored.outcome), stored.discount);
}

/// Reads the attributes of one object, and names any that has the wrong type or range.
struct Attributes {
  nb::handle object;

  template <class T>
  const Attributes& operator()(const char* name, T& target) const {
    const nb::object value = object.attr(name);
    if (nb::try_cast(value, target)) return *this;
    throw Error(std::string("`") + name + "` cannot be " + nb::repr(value).c_str());
  }
};

inline Estimate estimate_from(nb::handle object) {
  Estimate value;
  Attributes{object}("win_minus_loss", value.win_minus_loss)("draw", value.draw)("extra",
                                                                                 value.extra);
  return value;
}

inline MoveRecord move_from(nb::handle object, int actions) {
  MoveRecord move{.root = estimate_from(object.attr("root")),
                  .best = estimate_from(object.attr("best")),
                  .played = estimate_from(object.attr("played"))};
  int kind = 0;
  Attributes{object}("action", move.action)("visits", move.visits)("kind", kind);
  move.kind = static_cast<MoveKind>(kind);
  std::vector<PolicyWeight> weights;
  for (const auto [action, weight] : nb::dict(object.attr("policy"))) {
    weights.push_back({std::clamp(nb::cast<int>(action), -1, actions), nb::cast<double>(weight)});
  }
  move.policy = policy_counts(weights);
  return move;
}

/// Appends an attribute that has a number for each player. If it is empty, all are 0.
inline void append_numbers(nb::handle object, const char* name, std::size_t players, Numbers& all) {
  Numbers numbers;
  Attributes{object}(name, numbers);
  if (numbers.empty()) numbers.resize(players);
  if (numbers.size() != players) {
    throw Error(std::string("`") + name + "` has " + std::to_string(numbers.size()) +
                " numbers, but this game stores " + std::to_string(players));
  }
  all.insert(all.end(), numbers.begin(), numbers.end());
}

/// `players` is 0 unless the game is `ValuedByPlayer`.
inline GameRecord game_from(nb::handle object, int actions, std::size_t players) {
  GameRecord game;
  int finish = 0;
  Attributes{object}("number", game.number)("start", game.start)("result", game.result)(
      "finish", finish)("would_resign", game.would_resign);
  game.finish = static_cast<Finish>(finish);
  Attributes{object}("discount", game.by_player.discount);
  append_numbers(object, "results", players, game.by_player.outcome);
  for (const nb::handle move : object.attr("moves")) {
    game.moves.push_back(move_from(move, actions));
    append_numbers(move, "values", players, game.by_player.values);
    append_numbers(move, "rewards", players, game.by_player.rewards);
  }
  return game;
}

inline Origin origin_from(nb::handle object) {
  Origin origin;
  Attributes{object}("generation", origin.generation)("seed", origin.seed)(
      "network", origin.network)("device", origin.device)("worker", origin.worker);
  Attributes{object}("run", origin.run)("unique_numbers", origin.unique_numbers);
  return origin;
}

inline SearchChoices choices_from(nb::handle object) {
  SearchChoices choices;
  const Attributes read{object};
  read("seed", choices.seed)("memory_mb", choices.memory_mb)("uct", choices.uct);
  read("exploration", choices.exploration)("gumbel", choices.gumbel)("discount", choices.discount);
  read("noise", choices.noise.fraction)("noise_alpha", choices.noise.alpha);
  return choices;
}

inline SelfplayOptions selfplay_options_from(nb::handle object) {
  SelfplayOptions to;
  const Attributes read{object};
  read("seed", to.seed)("visits", to.visits)("fast_visits", to.fast_visits);
  read("full_share", to.full_share)("noise", to.noise)("noise_alpha", to.noise_alpha);
  read("gumbel", to.gumbel)("temperature", to.temperature);
  read("temperature_moves", to.temperature_moves)("final_temperature", to.final_temperature);
  read("resign_threshold", to.resign_threshold)("resign_moves", to.resign_moves);
  read("playthrough", to.playthrough)("max_moves", to.max_moves)("threads", to.threads);
  read("batch", to.batch)("parallel", to.parallel)("chunk_games", to.chunk_games);
  std::uint32_t memory_mb = 0;
  read("memory_mb", memory_mb);
  to.memory_bytes = std::size_t{memory_mb} << 20;
  return to;
}

}  // namespace hornbeam::python
