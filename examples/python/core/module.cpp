// hornbeam._core, which only the package itself uses. Whatever takes long runs without the GIL; the
// package sees to it that an object is not used by two threads at once.
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>

#include "engines/common/io/files.hpp"
#include "engines/common/io/formats.hpp"
#include "python/core/convert.hpp"

namespace hornbeam::python {
namespace {

using Unlocked = nb::call_guard<nb::gil_scoped_release>;

template <class Work>
auto unlocked(Work work) {
  const nb::gil_scoped_release release;
  return work();
}

/// Can be copied and dropped on any thread.
std::shared_ptr<nb::object> share(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* kept) {
            const nb::gil_scoped_acquire lock;
            delete kept;
          }};
}

void check_interrupt() {
  const nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

const AnyGame& game_named(const std::string& name) {
  std::vector<std::string> known;
  for (const auto& [other, game] : registered_games()) {
    if (other == name) return *game;
    known.push_back(other);
  }
  throw Error("there is no game " + tools::quote(name) + "; there are " + tools::join(known, ", "));
}

ArrayFunction array_function(nb::object function) {
  return [kept = share(std::move(function))](ArrayBatch& batch) {
    const nb::gil_scoped_acquire lock;
    const Layout& layout = batch.layout;
    const auto size = [](int count) { return static_cast<std::size_t>(count); };
    const auto [logits, values] = nb::cast<std::tuple<ConstFloats, ConstFloats>>((*kept)(
        to_numpy(std::move(batch.planes),
                 {batch.rows, size(layout.planes), size(layout.height), size(layout.width)}),
        to_numpy(std::move(batch.globals), {batch.rows, size(layout.globals)}), layout.actions));
    if (logits.size() != batch.rows * layout.actions ||
        values.size() != batch.rows * batch.value_outputs) {
      throw Error("the evaluator's arrays have the wrong size");
    }
    batch.logits.assign(logits.data(), logits.data() + logits.size());
    batch.values.assign(values.data(), values.data() + values.size());
  };
}

void bind_positions(nb::module_& module) {
  module.def("games", [] {
    nb::dict all;
    for (const auto& [name, game] : registered_games())
      all[name.c_str()] = to_python(game->layout());
    return all;
  });
  module.def("layout",
             [](const std::string& game) { return to_python(game_named(game).layout()); });
  module.def("action_pairs",
             [](const std::string& game) { return game_named(game).action_pairs(); });
  module.def("position", [](const std::string& game, const std::string& start) {
    return game_named(game).position(start);
  });
  nb::class_<AnyPosition>(module, "Position")
      .def("copy", &AnyPosition::copy)
      .def("to_move", &AnyPosition::to_move)
      .def("results", &AnyPosition::results)
      .def("rewards", &AnyPosition::rewards)
      .def("probabilities", &AnyPosition::probabilities)
      .def("legal_moves", &AnyPosition::legal_moves)
      .def("action", &AnyPosition::action)
      .def("move_of", &AnyPosition::move_of)
      .def("play", &AnyPosition::play)
      .def("text", &AnyPosition::text)
      .def("layout", [](const AnyPosition& position) { return to_python(position.layout()); })
      .def("encode", [](const AnyPosition& position, const Floats& planes, const Floats& globals) {
        position.encode(planes.data(), globals.data());
      });
}

void bind_networks(nb::module_& module) {
  nb::class_<AnyNetwork>(module, "Network")
      .def_ro("name", &AnyNetwork::name)
      .def_ro("generation", &AnyNetwork::generation)
      .def("evaluate", [](const AnyNetwork& network, const Positions& positions) {
        nb::list all;
        for (const Findings& found :
             unlocked([&] { return network.game->evaluate(network, positions); })) {
          all.append(to_python(found));
        }
        return all;
      });
  const auto load = [](const std::string& game, const std::string& net, const std::string& backend,
                       const std::string& precision, const std::string& provider,
                       const std::vector<int>& devices, std::size_t cache_mb) {
    const std::vector<std::string> backends = tools::backend_names();
    return game_named(game).load({.net = net,
                                  .backend = backends[tools::parse_choice(backend, backends)],
                                  .precision = precision,
                                  .cache_mb = cache_mb,
                                  .devices = devices,
                                  .provider = provider});
  };
  module.def("load", load, Unlocked());
  module.def("wrap", [](const std::string& game, nb::object function, std::size_t batch) {
    return game_named(game).wrap(array_function(std::move(function)), batch);
  });
}

void bind_search(nb::module_& module) {
  module.def("search", [](const AnyPosition& position, nb::handle options) {
    return position.game->search(position, choices_from(options));
  });
  const auto run = [](AnySearch& search, const AnyNetwork& network,
                      std::optional<std::uint64_t> visits, std::optional<double> seconds,
                      int threads, std::size_t batch) {
    const SearchLimits limits{visits.value_or(no_limit), seconds, threads, batch, check_interrupt};
    return to_python(unlocked([&] { return search.run(network, limits); }));
  };
  nb::class_<AnySearch>(module, "Search")
      .def("run", run, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg())
      .def("advance", &AnySearch::advance)
      .def("sample_move", &AnySearch::sample_move);
}

void bind_store(nb::module_& module) {
  const auto open = [](const std::filesystem::path& folder, const std::string& game,
                       nb::object warn) {
    const auto tell = [kept = share(std::move(warn))](const std::string& message) {
      const nb::gil_scoped_acquire lock;
      (*kept)(nb::bytes(message.data(), message.size()));
    };
    return unlocked([&] {
      return std::make_unique<Store>(game_named(game).layout().game, folder, StoreOptions{tell});
    });
  };
  const auto add = [](Store& store, nb::handle origin, const nb::iterable& games) {
    const AnyGame& rules = game_named(store.game());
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
      .def("refresh", &Store::refresh, Unlocked())
      .def("set_aside", &Store::set_aside)
      .def("games", &Store::games)
      .def("positions", &Store::positions)
      .def("refused", &Store::refused)
      .def("has", &Store::has)
      .def("add", add)
      .def("read", read)
      .def("chunks", chunks);
}

void bind_window(nb::module_& module) {
  module.def("window", [](const std::string& game, std::size_t bytes, std::uint64_t least,
                          double growth, double exponent, std::size_t return_steps) {
    return game_named(game).window({bytes, least, growth, exponent, return_steps});
  });
  const auto sample = [](const AnyWindow& window, std::uint64_t seed,
                         const std::array<Floats, 6>& out) {
    const Samples arrays{span_of(out[0]), span_of(out[1]), span_of(out[2]),
                         span_of(out[3]), span_of(out[4]), span_of(out[5])};
    unlocked([&] { window.sample(seed, arrays); });
  };
  nb::class_<AnyWindow>(module, "Window")
      .def("update", &AnyWindow::update, Unlocked())
      .def("sizes", &AnyWindow::sizes)
      .def("layout", [](const AnyWindow& window,
                        std::uint64_t seed) { return to_python(window.layout(seed)); })
      .def("sample", sample);
}

/// `plan` has the attributes `games`, `first_game`, `worker`, `generation`, `run`, `progress` and
/// `newer`.
nb::tuple play_self(const AnyNetwork& network, Store& store, nb::handle settings,
                    const Positions& openings, nb::handle plan) {
  SelfplayOptions options = selfplay_options_from(settings);
  std::optional<float> discount;
  Attributes{settings}("discount", discount);
  Attributes{plan}("games", options.games)("first_game", options.first_game);
  Attributes{plan}("worker", options.worker)("generation", options.generation)("run", options.run);
  options.progress = [&](const SelfplayProgress& now) {
    check_interrupt();
    const nb::gil_scoped_acquire lock;
    plan.attr("progress")(to_python(now));
  };
  const NewerNetwork newer = [&]() -> std::shared_ptr<const AnyNetwork> {
    const nb::gil_scoped_acquire lock;
    const nb::object found = plan.attr("newer")();
    return found.is_none() ? nullptr : nb::cast<std::shared_ptr<AnyNetwork>>(found);
  };
  return to_python(unlocked(
      [&] { return network.game->selfplay(network, store, options, discount, openings, newer); }));
}

nb::tuple score_to_python(const MatchScore& score) {
  const EloEstimate elo = estimate_elo(score);
  return nb::make_tuple(score.wins, score.draws, score.losses, elo.elo, elo.low, elo.high);
}

Contestant contestant_from(nb::handle player) {
  Contestant who{.network = nb::cast<const AnyNetwork*>(player.attr("evaluator").attr("_core")),
                 .choices = choices_from(player.attr("options"))};
  Attributes{player}("visits", who.visits)("batch", who.batch);
  return who;
}

nb::tuple play_games(nb::handle first, nb::handle second, const Positions& openings,
                     std::size_t games, int parallel, std::size_t max_moves, std::uint64_t seed,
                     nb::handle progress) {
  const std::array both{contestant_from(first), contestant_from(second)};
  const MatchOptions options{.games = games,
                             .parallel = parallel,
                             .max_moves = max_moves,
                             .progress =
                                 [&](const PlayedGame&, const MatchScore& score) {
                                   check_interrupt();
                                   const nb::gil_scoped_acquire lock;
                                   progress(score_to_python(score));
                                 },
                             .seed = seed};
  return score_to_python(
      unlocked([&] { return both[0].network->game->match(both[0], both[1], openings, options); }));
}

/// There is at least one player.
nb::list play_rotations(const nb::list& players, const Positions& openings, std::size_t games,
                        int parallel, std::size_t max_moves, std::uint64_t seed,
                        nb::handle progress) {
  std::vector<Contestant> entrants;
  for (const nb::handle player : players) entrants.push_back(contestant_from(player));
  const auto tell = [&](std::size_t game, std::span<const double> scores) {
    check_interrupt();
    const nb::gil_scoped_acquire lock;
    progress(game, std::vector(scores.begin(), scores.end()));
  };
  const SeriesOptions options{games, parallel, max_moves, seed, tell};
  const AnyGame& game = *entrants.front().network->game;
  nb::list all;
  for (const MeanScore& score :
       unlocked([&] { return game.series(entrants, openings, options); })) {
    all.append(nb::make_tuple(score.games, score.mean, score.low, score.high, score.wins));
  }
  return all;
}

using TensorParts = std::tuple<std::string, std::vector<std::uint64_t>, nb::bytes>;

nb::bytes safetensors_bytes(std::map<std::string, std::string> metadata,
                            const std::map<std::string, TensorParts>& tensors) {
  tools::Safetensors file{std::move(metadata)};
  for (const auto& [name, parts] : tensors) {
    const auto& [type, shape, bytes] = parts;
    file.tensors[name] = {type, shape, {bytes.c_str(), bytes.size()}};
  }
  const std::string bytes = tools::serialise(std::move(file));
  return nb::bytes(bytes.data(), bytes.size());
}

void bind(nb::module_& module) {
  nb::set_leak_warnings(false);  // They fire for whatever a program still holds as it exits.
  const nb::exception<Error> error(module, "Error", PyExc_RuntimeError);
  bind_positions(module);
  bind_networks(module);
  bind_search(module);
  bind_store(module);
  bind_window(module);
  module.def("selfplay", play_self);
  module.def("match", play_games);
  module.def("series", play_rotations);
  module.def("safetensors_bytes", safetensors_bytes);
  module.def("usable_cores", tools::usable_cores);
  module.def("write_durably", [](const std::filesystem::path& path, const nb::bytes& bytes) {
    unlocked([&, content = std::string_view(bytes.c_str(), bytes.size())] {
      tools::write_file(path, content);
    });
  });
}

}  // namespace
}  // namespace hornbeam::python

NB_MODULE(_core, module) { hornbeam::python::bind(module); }
