#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "hornbeam/core/player_values.hpp"
#include "hornbeam/core/returns.hpp"

#include "python/core/compiled_state.hpp"
#include "python/core/package_interface.hpp"

/// A game in C++ as a Python package of its own. Only the rules and the encoder are compiled; the
/// search is the module's. The package's source includes this header and defines one function:
///
///     hornbeam::python::Package hornbeam::python::package() { return {packaged(MyEncoder{})}; }
namespace hornbeam::python {

Package package();

template <class G>
struct PackageOptions {
  std::function<std::string(const G&)> picture{};  ///< What `print(position)` shows.
  float discount = 1;                              ///< For a game with returns.
};

template <class Model, int Players>
concept StandardValues =
    std::same_as<Model, ScalarValues> || std::same_as<Model, WdlValues> ||
    std::same_as<Model, PlayerValues<Players>> || std::same_as<Model, Returns> ||
    std::same_as<Model, ZeroSumReturns> || std::same_as<Model, PlayerReturns<Players>>;

/// The module's search is compiled already, and knows nothing that would change its types.
template <class E, class G = typename E::Game>
consteval void require_packageable() {
#define HORNBEAM_OTHER_WAY ". Build this game into Hornbeam itself, with HORNBEAM_PYTHON_GAMES"
  constexpr TraitFlags flags = trait_flags<G>;
  static_assert(StandardValues<ValuesOf<G>, player_count<G>>,
                "a package cannot have a value model of its own" HORNBEAM_OTHER_WAY);
  static_assert(!flags.learned_dynamics && !flags.learned_chance && !flags.run_time_rules,
                "a package cannot have learned dynamics, learned chance or `run_time_rules`"  //
                HORNBEAM_OTHER_WAY);
  static_assert(
      !requires(const E& encoder, const G& position) { encoder.layout_of(position); },
      "a package cannot have boards of several sizes" HORNBEAM_OTHER_WAY);
  static_assert(
      !requires(const E& encoder, const G& position) { encoder.count(position); },
      "a package cannot learn a score and the owners of points" HORNBEAM_OTHER_WAY);
  static_assert(
      !requires(const E& encoder, const ValueOf<G>& value) { encoder.estimate(value); },
      "a package cannot have an `estimate` of its own" HORNBEAM_OTHER_WAY);
#undef HORNBEAM_OTHER_WAY
}

template <class E>
class CompiledRules final : public Rules {
 public:
  using G = typename E::Game;

  CompiledRules(E encoder, const PackageOptions<G>& options)
      : parts_{std::move(encoder), 0, options.picture} {
    layout = layout_of(parts_.encoder);
    parts_.actions = layout.actions;
    values = value_layout<G>();
    traits = trait_flags<G>;
    discount = options.discount;
    if (!(discount >= 0 && discount <= 1))
      throw Error("the discount of " + layout.game + " must be from 0 to 1");
    if (discount != 1 && values.kind != ValueKind::returns)
      throw Error("a discount needs a game with returns, and " + layout.game + " has none");
  }

  [[nodiscard]] std::unique_ptr<State> start(std::string_view text) const override {
    return std::make_unique<CompiledState<E>>(parts_, start_of(parts_.encoder, text));
  }

 private:
  CompiledParts<E> parts_;
};

/// The encoder's game, under the name in its layout.
template <class E>
PackagedGame packaged(E encoder, const PackageOptions<typename E::Game>& options = {}) {
  require_packageable<E>();
  return {std::make_shared<CompiledRules<E>>(std::move(encoder), options)};
}

/// A game without an encoder, which starts from `G{}`. It can have no network.
template <Game G>
PackagedGame packaged(std::string name, const PackageOptions<G>& options = {}) {
  return {packaged(NoEncoder<G>{std::move(name)}, options).rules, false};
}

}  // namespace hornbeam::python

// The library exports only these. The first is plain C, so it is safe to call whatever it says.
#ifdef _WIN32
#define HORNBEAM_EXPORT extern "C" [[gnu::used]] __declspec(dllexport) inline
#else
#define HORNBEAM_EXPORT extern "C" [[gnu::used, gnu::visibility("default")]] inline
#endif

HORNBEAM_EXPORT const char* hornbeam_interface_stamp() { return hornbeam::python::interface_stamp; }

HORNBEAM_EXPORT void hornbeam_package(hornbeam::python::Package* games) {
  *games = hornbeam::python::package();
}

#undef HORNBEAM_EXPORT
