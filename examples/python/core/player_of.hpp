#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "python/core/any_tree.hpp"
#include "python/core/choices.hpp"

/// Chess and Go are searched by the library's own players, as the engines search them.
namespace hornbeam::python {

template <class G>
class AnyPlayer {
 public:
  virtual ~AnyPlayer() = default;
  /// With no `moves`, it searches all.
  virtual Report<G> analyze(const G& position, const RunOptions<G>& limits,
                            const std::vector<typename G::Move>& moves) = 0;
  /// That of the last `analyze`.
  virtual AnyTree<G>& tree() = 0;
};

template <class G>
struct PlayerSpec {
  SearchChoices choices{};
  ValuesOf<G> values{};
  std::function<std::unique_ptr<AnyPlayer<G>>(const AnyEvaluator<G>&, const SearchChoices&,
                                              const ValuesOf<G>&)>
      make{};
  /// Not in Go, whose player leaves dead stones for the agreement that these matches do not have.
  bool plays_matches = false;
};

template <class G, class Player, class Scope>
class PlayerOf final : public AnyPlayer<G> {
 public:
  PlayerOf(Player player, Scope scope) : player_(std::move(player)), scope_(std::move(scope)) {}

  Report<G> analyze(const G& position, const RunOptions<G>& limits,
                    const std::vector<typename G::Move>& moves) override {
    scope_.moves = moves;
    return player_.analyze(position, limits, scope_);
  }

  AnyTree<G>& tree() override { return tree_; }

 private:
  Player player_;
  Scope scope_;
  TreeOf<G, typename Player::Search> tree_{player_.search()};
};

template <class G, class Player, class Options, class Scope>
PlayerSpec<G> player_spec(const Scope& scope, bool plays_matches) {
  Options defaults;
  defaults.search.kept_moves = 0;
  const auto make = [scope](const AnyEvaluator<G>& evaluator, const SearchChoices& choices,
                            const ValuesOf<G>& values) {
    Options options;
    options.search = choices.options;
    puct_of(options.rule) = choices.puct;
    options.values = values;
    if constexpr (requires { options.lcb; })
      options.rule.utility_radius = options.lcb.utility_radius = values.utility_radius();
    return std::make_unique<PlayerOf<G, Player, Scope>>(Player(evaluator, options), scope);
  };
  return {{.options = defaults.search, .puct = puct_of(defaults.rule), .by_player = true},
          defaults.values,
          make,
          plays_matches};
}

}  // namespace hornbeam::python
