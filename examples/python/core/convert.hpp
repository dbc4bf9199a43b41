#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/core/any_game.hpp"
#include "python/core/python_lock.hpp"

// Plain data crosses as tuples, in the order of the fields of the package's data classes, and
// options come as objects with attributes.

namespace hornbeam::python {

using Floats = nb::ndarray<float, nb::c_contig, nb::device::cpu>;
using ConstFloats = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

// The names of the values of enumerations, in order.
inline constexpr std::array value_kinds{"wdl", "bounded", "returns"};
inline constexpr std::array proofs{"none", "win", "draw", "loss"};
inline constexpr std::array stop_reasons{"none",      "visits",  "time",     "memory",
                                         "requested", "decided", "game_over"};

template <class Enum>
const char* name_of(Enum value, std::span<const char* const> names) {
  return names[static_cast<std::size_t>(value)];
}

inline std::span<float> span_of(const Floats& array) { return {array.data(), array.size()}; }

/// `Shown` may be `bool` for bytes.
template <class Shown, class T>
nb::object to_numpy_as(std::vector<T> values, const std::vector<std::size_t>& shape) {
  values.reserve(1);  // An empty array needs an address too.
  auto* owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned,
                          [](void* kept) noexcept { delete static_cast<std::vector<T>*>(kept); });
  return nb::cast(nb::ndarray<nb::numpy, Shown>(owned->data(), shape.size(), shape.data(), owner));
}

template <class T>
nb::object to_numpy(std::vector<T> values, const std::vector<std::size_t>& shape) {
  return to_numpy_as<T>(std::move(values), shape);
}

/// The planes and the globals, which it takes away.
inline nb::tuple take_inputs(ArrayBatch& batch) {
  const Layout& layout = batch.layout;
  const auto size = [](int count) { return static_cast<std::size_t>(count); };
  return nb::make_tuple(
      to_numpy(std::move(batch.planes),
               {batch.rows, size(layout.planes), size(layout.height), size(layout.width)}),
      to_numpy(std::move(batch.globals), {batch.rows, size(layout.globals)}));
}

inline nb::tuple to_python(const Layout& layout, const AnyGame& game) {
  const ValueLayout values = game.value_layout();
  return nb::make_tuple(layout.game, layout.width, layout.height, layout.planes, layout.actions,
                        layout.globals, layout.symmetries, values.players, game.has_chance(),
                        name_of(values.kind, value_kinds), values.outputs, values.bound);
}

inline nb::tuple to_python(std::span<const float> numbers) {
  nb::list all;
  for (const float number : numbers) all.append(number);
  return nb::tuple(all);
}

inline nb::tuple to_python(const Estimate& value) {
  return nb::make_tuple(value.win_minus_loss, value.draw, value.extra);
}

inline nb::object to_python(const AnyMove& move) {
  return move.object ? nb::borrow(shared(move.object)) : nb::cast(move.text);
}

inline nb::list to_python(const std::vector<AnyMove>& moves) {
  nb::list all;
  for (const AnyMove& move : moves) all.append(to_python(move));
  return all;
}

inline AnyMove move_from(nb::handle move) {
  const nb::object text =
      checked(PyUnicode_AsEncodedString(nb::str(move).ptr(), "utf-8", "replace"));
  return {{PyBytes_AS_STRING(text.ptr()), nb::len(text)}, share(nb::borrow(move))};
}

inline nb::tuple to_python(const MoveFinding& move) {
  return nb::make_tuple(to_python(move.move), move.visits, move.prior, move.policy,
                        to_python(move.value), to_python(move.line), to_python(move.values),
                        move.utility, move.own_utility, move.score, move.prior_bonus,
                        move.game_over, name_of(move.proof, proofs), move.proof_moves);
}

inline nb::tuple to_python(const Findings& found) {
  nb::list moves;
  for (const MoveFinding& move : found.moves) moves.append(to_python(move));
  const Counters& done = found.counters;
  return nb::make_tuple(to_python(found.value), moves, found.visits, done.evaluations,
                        done.cache_hits, found.seconds, to_python(found.values), found.utility,
                        found.own_utility, name_of(found.proof, proofs), found.chance,
                        name_of(found.stop_reason, stop_reasons), found.memory_bytes,
                        done.finished_games, done.collisions, done.transpositions, done.batches,
                        done.mean_depth(), done.max_depth);
}

inline nb::tuple to_python(const NodeFinding& node) {
  return nb::make_tuple(node.place, to_python(node.move), node.visits, node.prior, node.utility,
                        node.to_move, node.game_over, node.chance, to_python(node.value),
                        to_python(node.values), to_python(node.rewards));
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

  /// None leaves the target as it is.
  template <class T>
  const Attributes& if_set(const char* name, T& target) const {
    return object.attr(name).is_none() ? *this : (*this)(name, target);
  }

  template <class Enum>
  [[nodiscard]] std::optional<Enum> choice(const char* name,
                                           std::span<const char* const> names) const {
    std::optional<std::string> given;
    (*this)(name, given);
    if (!given) return std::nullopt;
    std::string all;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (*given == names[i]) return static_cast<Enum>(i);
      all += (i == 0 ? "" : i + 1 < names.size() ? ", " : " or ") + tools::quote(names[i]);
    }
    throw Error(std::string("`") + name + "` must be " + all + ", not " + tools::quote(*given));
  }
};

}  // namespace hornbeam::python
