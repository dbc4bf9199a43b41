#pragma once

#include <optional>
#include <string>
#include <vector>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/unique_ptr.h>

#include "hornbeam/search/picture_dot.hpp"
#include "hornbeam/search/picture_html.hpp"

#include "python/core/read_choices.hpp"

// A search, and a batch of them.
namespace hornbeam::python {

/// `plan` has the arguments of `Search.run`.
inline nb::tuple run_search(AnySearch& search, const AnyNetwork& network, nb::handle plan) {
  SearchLimits limits;
  const Attributes read{plan};
  read.if_set("visits", limits.visits)("seconds", limits.seconds)("threads", limits.threads)(
      "batch", limits.batch);
  read("smart_pruning", limits.smart_pruning)("repeatable", limits.repeatable)(
      "progress_seconds", limits.progress_seconds);
  read("stop_when_forced", limits.stop_when_forced);
  const nb::object progress = plan.attr("progress");
  const nb::object stop = plan.attr("stop");
  limits.should_stop = [&] {
    const Locked lock;
    check_interrupt();
    return !stop.is_none() && nb::cast<bool>(stop.attr("is_set")());
  };
  if (!progress.is_none()) {
    limits.progress = [&](const Findings& found) {
      const Locked lock;
      progress(to_python(found));
    };
  }
  return to_python(unlocked([&] { return search.run(network, limits); }));
}

inline nb::list children_of(AnySearch& search, const NodePath& path) {
  nb::list all;
  for (const NodeFinding& child : unlocked([&] { return search.children(path); }))
    all.append(to_python(child));
  return all;
}

inline void restrict_root(AnySearch& search, const nb::list& given) {
  std::vector<AnyMove> moves;
  for (const nb::handle move : given) moves.push_back(move_from(move));
  search.restrict_root(moves);
}

/// A player may evaluate a new root before it shows its tree, so that too is without the GIL.
inline void bind_search(nb::module_& module) {
  module.def("search", [](const AnyPosition& position, nb::handle options) {
    return position.game->search(position, choices_from(options, *position.game, Use::analysis));
  });
  nb::class_<Picture>(module, "Picture")
      .def(
          "html", [](const Picture& picture) { return to_html(picture); }, Unlocked())
      .def("dot", [](const Picture& picture) { return to_dot(picture); }, Unlocked());
  nb::class_<AnySearch>(module, "Search")
      .def_ro("roots", &AnySearch::roots)
      .def("run", run_search)
      .def("report",
           [](AnySearch& search) { return to_python(unlocked([&] { return search.report(); })); })
      .def("sample_move",
           [](AnySearch& search, double temperature) {
             return to_python(unlocked([&] { return search.sample_move(temperature); }));
           })
      .def("position", [](const AnySearch& search) { return search.position().copy(); })
      .def(
          "advance", [](AnySearch& search, nb::handle move) { search.advance(move_from(move)); },
          nb::arg().none())
      .def("take_back", &AnySearch::take_back)
      .def("reset", &AnySearch::reset)
      .def("restrict_root", restrict_root)
      .def("set_root_priors", &AnySearch::set_root_priors)
      .def("set_options",
           [](AnySearch& search, nb::handle options) {
             search.set_choices(choices_from(options, *search.game, Use::analysis));
           })
      .def("root",
           [](AnySearch& search) { return to_python(unlocked([&] { return search.root(); })); })
      .def("children", children_of)
      .def("picture", &AnySearch::picture, Unlocked())
      .def("save", &AnySearch::save, Unlocked())
      .def("load", &AnySearch::load, Unlocked());
}

inline nb::object gather_leaves(AnySearchBatch& batch, std::uint64_t visits, std::size_t leaves,
                                const std::vector<std::size_t>& sizes) {
  Leaves found = unlocked([&] {
    return batch.gather({.visits = visits, .leaves = leaves, .poll = check_interrupt}, sizes);
  });
  const std::size_t rows = found.arrays.rows;
  if (rows == 0) return nb::none();
  const auto actions = static_cast<std::size_t>(found.arrays.layout.actions);
  return take_inputs(found.arrays) +
         nb::make_tuple(to_numpy_as<bool>(std::move(found.legal), {rows, actions}),
                        to_numpy(std::move(found.searches), {rows}), found.arrays.count);
}

inline nb::tuple batch_result(AnySearchBatch& batch) {
  RootArrays all = unlocked([&] { return batch.result(); });
  const std::size_t rows = all.action.size();
  nb::list moves;
  for (std::size_t row = 0; row < rows; ++row)
    moves.append(all.action[row] < 0 ? nb::none() : to_python(all.moves[row]));
  const std::vector<std::size_t> shape{rows, all.actions};
  const std::size_t players = all.values.size() / rows;
  return nb::make_tuple(
      to_numpy(std::move(all.visits), shape), to_numpy(std::move(all.utilities), shape),
      to_numpy(std::move(all.priors), shape), to_numpy(std::move(all.policy), shape),
      to_numpy_as<bool>(std::move(all.legal), shape), to_numpy(std::move(all.utility), {rows}),
      to_numpy(std::move(all.values), {rows, players}), to_numpy(std::move(all.action), {rows}),
      moves);
}

inline void advance_batch(AnySearchBatch& batch, const nb::list& given) {
  std::vector<std::optional<AnyMove>> moves;
  for (const nb::handle move : given)
    moves.push_back(move.is_none() ? std::nullopt : std::optional(move_from(move)));
  batch.advance(moves);
}

/// The package has checked the number of positions and moves, and the shapes of arrays.
inline void bind_search_batch(nb::module_& module) {
  module.def("search_batch", [](const Positions& positions, nb::handle options) {
    const AnyGame& game = *positions.front()->game;
    return game.search_batch(positions, choices_from(options, game, Use::plain));
  });
  const auto run = [](AnySearchBatch& batch, const AnyNetwork& network, std::uint64_t visits,
                      std::size_t leaves, std::size_t rows, int threads) {
    batch.run(network, {visits, leaves, rows, threads, check_interrupt});
  };
  const auto apply = [](AnySearchBatch& batch, const ConstFloats& logits,
                        const ConstFloats& values) {
    unlocked([&] { batch.apply({logits.data(), logits.size()}, {values.data(), values.size()}); });
  };
  nb::class_<AnySearchBatch>(module, "SearchBatch")
      .def("search", &AnySearchBatch::search)
      .def("run", run, Unlocked())
      .def("gather", gather_leaves)
      .def("apply", apply)
      .def("drop", &AnySearchBatch::drop)
      .def("result", batch_result)
      .def("reset", &AnySearchBatch::reset)
      .def("advance", advance_batch);
}

}  // namespace hornbeam::python
