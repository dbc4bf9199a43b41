#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>

#include "python/core/python_rules.hpp"

// Games, their positions and their evaluators.
namespace hornbeam::python {

inline void bind_games(nb::module_& module) {
  nb::class_<AnyGame>(module, "Game")
      .def("layout", [](const AnyGame& game) { return to_python(game.layout(), game); })
      .def("action_pairs", &AnyGame::action_pairs)
      .def("uniform", &AnyGame::uniform)
      .def("rollouts", &AnyGame::rollouts)
      .def("position", &AnyGame::position);
  module.def("games", [] { return registered_games(); });
  module.def("python_game",
             [](nb::handle members) { return game_with(std::make_shared<PythonRules>(members)); });
}

inline void bind_positions(nb::module_& module) {
  const auto check = [](const AnyPosition& position, std::size_t games, std::size_t max_moves,
                        std::uint64_t seed) { position.check({games, max_moves, seed}); };
  const auto object = [](const AnyPosition& position) {
    const std::shared_ptr<void> own = position.object();
    return own ? nb::borrow(shared(own)) : nb::none();
  };
  nb::class_<AnyPosition>(module, "Position")
      .def("copy", &AnyPosition::copy)
      .def("to_move", &AnyPosition::to_move)
      .def("results", &AnyPosition::results)
      .def("rewards", &AnyPosition::rewards)
      .def("is_chance", &AnyPosition::is_chance)
      .def("probabilities", &AnyPosition::probabilities)
      .def("legal_moves",
           [](const AnyPosition& position) { return to_python(position.legal_moves()); })
      .def(
          "action",
          [](const AnyPosition& position, nb::handle move) {
            return position.action(move_from(move));
          },
          nb::arg().none())
      .def("move_of", [](const AnyPosition& position,
                         int action) { return to_python(position.move_of(action)); })
      .def(
          "play", [](AnyPosition& position, nb::handle move) { position.play(move_from(move)); },
          nb::arg().none())
      .def("start", &AnyPosition::start)
      .def("history", [](const AnyPosition& position) { return to_python(position.history()); })
      .def("text", &AnyPosition::text)
      .def("object", object)
      .def("check", check)
      .def("layout",
           [](const AnyPosition& position) { return to_python(position.layout(), *position.game); })
      .def("encode", [](const AnyPosition& position, const Floats& planes, const Floats& globals) {
        position.encode(planes.data(), globals.data());
      });
}

inline void call_function(nb::handle function, ArrayBatch& batch) {
  const Locked lock;
  const auto [logits, values] = nb::cast<std::tuple<ConstFloats, ConstFloats>>(
      function(*take_inputs(batch), batch.layout.actions));
  if (logits.size() != batch.rows * batch.layout.actions ||
      values.size() != batch.rows * batch.value_outputs) {
    throw Error("the evaluator's arrays have the wrong size");
  }
  batch.logits.assign(logits.data(), logits.data() + logits.size());
  batch.values.assign(values.data(), values.data() + values.size());
}

inline void bind_networks(nb::module_& module) {
  nb::class_<AnyNetwork>(module, "Network")
      .def_ro("name", &AnyNetwork::name)
      .def_ro("is_function", &AnyNetwork::is_function)
      .def_ro("generation", &AnyNetwork::generation)
      .def("evaluate", [](const AnyNetwork& network, const Positions& positions) {
        nb::list all;
        for (const Findings& found :
             unlocked([&] { return network.game->evaluate(network, positions); })) {
          all.append(to_python(found));
        }
        return all;
      });
  const auto load = [](const AnyGame& game, const std::string& net, const std::string& backend,
                       const std::string& precision, const std::string& provider,
                       const std::vector<int>& devices, std::size_t cache_mb) {
    const std::vector<std::string> backends = tools::backend_names();
    return game.load({.net = net,
                      .backend = backends[tools::parse_choice(backend, backends)],
                      .precision = precision,
                      .cache_mb = cache_mb,
                      .devices = devices,
                      .provider = provider});
  };
  module.def("load", load, Unlocked());
  module.def("wrap", [](const AnyGame& game, nb::object function, std::size_t batch,
                        std::vector<std::size_t> sizes) {
    const auto call = [kept = share(std::move(function))](ArrayBatch& arrays) {
      call_function(shared(kept), arrays);
    };
    return game.wrap({call, batch, std::move(sizes)});
  });
}

}  // namespace hornbeam::python
