#pragma once

#include <array>
#include <string>
#include <vector>

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/unique_ptr.h>

#include "python/core/convert.hpp"

// Stored games, and the window over them.
namespace hornbeam::python {

inline nb::tuple to_python(const Origin& origin) {
  return nb::make_tuple(origin.generation, origin.seed, origin.network, origin.device,
                        origin.worker, origin.run, origin.unique_numbers);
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

inline Estimate estimate_from(nb::handle object) {
  Estimate value;
  Attributes{object}("win_minus_loss", value.win_minus_loss)("draw", value.draw)("extra",
                                                                                 value.extra);
  return value;
}

inline MoveRecord record_from(nb::handle object, int actions) {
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
    game.moves.push_back(record_from(move, actions));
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

inline void bind_store(nb::module_& module) {
  const auto open = [](const std::filesystem::path& folder, const AnyGame& game, nb::object warn) {
    const auto tell = [kept = share(std::move(warn))](const std::string& message) {
      const Locked lock;
      shared(kept)(nb::bytes(message.data(), message.size()));
    };
    return unlocked([&] {
      return std::make_unique<Store>(game.layout().game, folder, StoreOptions{tell},
                                     check_interrupt);
    });
  };
  const auto add = [](Store& store, const AnyGame& rules, nb::handle origin,
                      const nb::iterable& games) {
    const ValueLayout values = rules.value_layout();
    const std::size_t players = values.kind == ValueKind::wdl ? 0 : values.players;
    Chunk chunk{store.game(), rules.layout().actions, origin_from(origin)};
    for (const nb::handle game : games)
      chunk.games.push_back(game_from(game, chunk.actions, players));
    return unlocked([&] { return store.add(std::move(chunk)); });
  };
  const auto read = [](Store& store, const std::string& name) {
    nb::list games;
    const std::optional<Chunk> chunk = unlocked([&] { return store.read(name); });
    for (const GameRecord& game : chunk.value_or(Chunk{}).games) games.append(to_python(game));
    return games;
  };
  const auto chunks = [](const Store& store) {
    nb::dict all;
    for (const auto& [name, origin] : store.chunks()) all[name.c_str()] = to_python(origin);
    return all;
  };
  module.def("store", open);
  nb::class_<Store>(module, "Store")
      .def(
          "refresh", [](Store& store) { store.refresh(check_interrupt); }, Unlocked())
      .def("set_aside", &Store::set_aside)
      .def("games", &Store::games)
      .def("positions", &Store::positions)
      .def("refused", &Store::refused)
      .def("has", &Store::has)
      .def("add", add)
      .def("read", read)
      .def("chunks", chunks);
}

inline void bind_window(nb::module_& module) {
  module.def("window", [](const AnyGame& game, std::size_t bytes, std::uint64_t least,
                          double growth, double exponent, std::size_t return_steps) {
    return game.window({bytes, least, growth, exponent, return_steps});
  });
  const auto sample = [](const AnyWindow& window, std::uint64_t seed,
                         const std::array<Floats, 6>& out) {
    const Samples arrays{span_of(out[0]), span_of(out[1]), span_of(out[2]),
                         span_of(out[3]), span_of(out[4]), span_of(out[5])};
    unlocked([&] { window.sample(seed, arrays); });
  };
  const auto update = [](AnyWindow& window, Store& store, std::uint64_t newest) {
    window.update(store, newest, check_interrupt);
  };
  nb::class_<AnyWindow>(module, "Window")
      .def("update", update, Unlocked())
      .def("sizes", &AnyWindow::sizes)
      .def("layout",
           [](const AnyWindow& window, std::uint64_t seed) {
             return to_python(unlocked([&] { return window.layout(seed); }), *window.game);
           })
      .def("sample", sample);
}

}  // namespace hornbeam::python
