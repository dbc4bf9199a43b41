#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>

#include "hornbeam/search/node_stats.hpp"
#include "hornbeam/search/relaxed.hpp"
#include "hornbeam/search/selection.hpp"

// The hooks of a rule, which is the second argument of `Search`. It has a `scorer` or a `picker`,
// and any of the others. They are const, and are called from many threads at once. `node` and
// `root` are `NodeStats`; take them as `const auto&`, or as `const ParentStats&` where that is
// enough.
//
// Selection
//   scorer(node)            returns a function from `ChildStats` to a score; see selection.hpp
//   picker(node)            returns a function that is called once for each playout, and gives an
//                           index into `node.children`, or `std::nullopt` to wait for those in
//                           flight
// Back-up
//   weigh(children)         changes the `weight` of the visited children in the node's mean
//   back_up(node)           returns the node's value, or just its utility as a float
// Data of the rule's own
//   EdgeData, NodeData      types made of `Relaxed` numbers; every edge or node gets one
//   update(node, playout)   is called for each finished `Playout`, at each node on its path
// The root
//   policy(root)            returns a function from `ChildStats` to a weight: the policy to train
//   on move_scorer(root)       returns a function from `ChildStats` to a score: the greatest is
//   played
namespace hornbeam {

/// What costs memory, and so is there only if a rule has `static constexpr RuleNeeds needs{...}`.
struct RuleNeeds {
  bool all_moves =
      false;              ///< Every legal move has an edge and is among the children, tried or not.
  bool variance = false;  ///< `NodeStats::variance`. Values are then recomputed.
};

namespace detail {

template <class R>
struct RuleData {
  static auto edge_data() {
    if constexpr (requires { typename R::EdgeData; }) {
      return typename R::EdgeData{};
    } else {
      return NoData{};
    }
  }
  static auto node_data() {
    if constexpr (requires { typename R::NodeData; }) {
      return typename R::NodeData{};
    } else {
      return NoData{};
    }
  }
};

template <class R>
using EdgeDataOf = decltype(RuleData<R>::edge_data());
template <class R>
using NodeDataOf = decltype(RuleData<R>::node_data());

template <class R>
constexpr RuleNeeds needs_of() {
  if constexpr (requires { RuleNeeds{R::needs.all_moves}; }) return R::needs;
  return {};
}

template <class R, class Stats>
concept HasPicker = requires(const R& rule, const Stats& node) {
  { rule.picker(node)() } -> std::convertible_to<std::optional<std::size_t>>;
};
template <class R>
concept HasWeigh =
    requires(const R& rule, std::span<ChildStats> children) { rule.weigh(children); };
template <class R, class Stats>
concept HasBackUp = requires(const R& rule, const Stats& node) { rule.back_up(node); };
template <class R, class Stats>
concept HasUpdate =
    requires(const R& rule, const Stats& node, const typename Stats::Playout& playout) {
      rule.update(node, playout);
    };
template <class R, class Stats>
concept HasPolicy = requires(const R& rule, const Stats& root) { rule.policy(root); };
template <class R, class Stats>
concept HasMoveScorer = requires(const R& rule, const Stats& root) { rule.move_scorer(root); };

/// Whether the rule, and not only the options, decides the values in the tree.
template <class R, class Stats>
concept ShapesValues = HasWeigh<R> || HasBackUp<R, Stats>;

template <class Data>
concept FitsInTree = std::is_trivially_copyable_v<Data> && alignof(Data) <= 8;

/// A hook that lacks its `const` can be called on a rule that is not.
template <class R, class Stats>
concept HasMutableHook =
    (!HasWeigh<R> && requires(R rule, std::span<ChildStats> all) { rule.weigh(all); }) ||
    (!HasBackUp<R, Stats> && requires(R rule, Stats node) { rule.back_up(node); }) ||
    (!HasUpdate<R, Stats> &&
     requires(R rule, Stats node, typename Stats::Playout line) { rule.update(node, line); }) ||
    (!HasPolicy<R, Stats> && requires(R rule, Stats root) { rule.policy(root); }) ||
    (!HasMoveScorer<R, Stats> && requires(R rule, Stats root) { rule.move_scorer(root); });

/// One of these names is hardly anything else than a hook with the wrong parameters.
template <class R, class Stats>
concept HasUncallableHook =
    (!HasWeigh<R> && std::is_member_function_pointer_v<decltype(&R::weigh)>) ||
    (!HasBackUp<R, Stats> && std::is_member_function_pointer_v<decltype(&R::back_up)>) ||
    (!HasMoveScorer<R, Stats> && std::is_member_function_pointer_v<decltype(&R::move_scorer)>);

/// One short sentence for each way in which a rule falls short.
template <class R, class Stats>
consteval bool require_rule() {
  static_assert(SelectionRule<R, Stats> || (std::copyable<R> && HasPicker<R, Stats>),
                "a rule needs `scorer(const ParentStats&) const`, which returns a function from "
                "`const ChildStats&` to float; or else a `picker`");
  static_assert(!HasMutableHook<R, Stats>,
                "a rule's hooks must be const, and take the node as `const auto&`");
  static_assert(
      HasMutableHook<R, Stats> || !HasUncallableHook<R, Stats>,
      "`weigh` takes a `std::span<ChildStats>`; `back_up` and `move_scorer` take the node");
  static_assert(FitsInTree<EdgeDataOf<R>> && FitsInTree<NodeDataOf<R>>,
                "a rule's EdgeData and NodeData must be trivially copyable, and aligned to at most "
                "8 bytes; make them of hornbeam::Relaxed numbers");
  return true;
}

}  // namespace detail
}  // namespace hornbeam
