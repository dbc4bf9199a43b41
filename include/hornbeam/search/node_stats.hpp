#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>

#include "hornbeam/search/selection.hpp"
#include "hornbeam/search/tree/node.hpp"

namespace hornbeam {

namespace detail {
template <class S>
class Children;
}

/// A finished playout, as the hook `update` sees it from one node on its path.
template <class Move, class Value>
struct Playout {
  struct Turn {
    Move move;
    int player;  ///< Who made it; -1 for the outcome of a chance event.
  };

  std::span<const Turn> moves;  ///< From this node to the leaf; never empty.
  Value value;                  ///< What the playout found, for the player to move at this node.
  float utility;                ///< Likewise.
  std::span<const std::byte> payload;  ///< The leaf's; empty where the game ended.
};

/// A node as a rule's hooks see it: `ParentStats`, and what depends on the game and on the rule.
/// That is read from the tree when it is asked for, so it costs other rules nothing. Values are for
/// the player to move here, and `child` is one of `children`. It is valid during the hook, and
/// while the function that the hook returned is in use.
template <class S>
class NodeStats : public ParentStats {
 public:
  using Move = typename S::Move;
  using Value = typename S::Value;
  using Playout = hornbeam::Playout<Move, Value>;

  [[nodiscard]] int to_move() const { return player_; }
  /// The whole value, of which `utility` is the utility.
  [[nodiscard]] Value value() const { return value_ != nullptr ? *value_ : edge_->value(); }

  /// Empty for a move that has no edge yet, which a rule that needs `all_moves` meets only once the
  /// memory is full.
  [[nodiscard]] std::optional<Move> move(const ChildStats& child) const {
    const auto* edge = edges_[child.rank];
    return edge != nullptr ? std::optional(edge->move) : std::nullopt;
  }

  /// `Value{}` with no visit.
  [[nodiscard]] Value value(const ChildStats& child) const {
    return child.visits > 0 ? search_->value_for(player_, *edges_[child.rank]) : Value{};
  }

  /// Of the utilities that were found below the move; 0 with fewer than two visits.
  [[nodiscard]] float variance(const ChildStats& child) const {
    static_assert(S::needs().variance,
                  "the rule must ask for it: `static constexpr "
                  "hornbeam::RuleNeeds needs{.variance = true};`");
    static_assert(detail::is_zero_sum<typename S::Values>,
                  "`variance` cannot be combined with a value for each player");
    if (child.visits == 0) return 0;
    const auto& edge = *edges_[child.rank];
    const float mean = search_->values.utility(value(child), player_);
    const float mean_square =
        search_->mean_square(edge, edge.counts(), edge.link.load(detail::acquire), mean);
    return std::max(mean_square - mean * mean, 0.0f);
  }

  /// The rule's `NodeData`.
  [[nodiscard]] typename S::NodeData& data() const { return search_->rule_data.of(*node_); }

  /// The rule's `EdgeData`. A move that has no edge yet gets a fresh one, which is not kept.
  [[nodiscard]] typename S::EdgeData& data(const ChildStats& child) const {
    const auto* edge = edges_[child.rank];
    return edge != nullptr ? edge->data : (spare_ = {});
  }

 private:
  friend detail::Children<S>;

  const S* search_ = nullptr;
  detail::Node* node_ = nullptr;
  typename S::Edge* const* edges_ = nullptr;  ///< By rank.
  const typename S::Edge* edge_ = nullptr;    ///< That leads here.
  const Value* value_ = nullptr;              ///< In its place, while the value is being computed.
  int player_ = 0;
  mutable typename S::EdgeData spare_{};
};

}  // namespace hornbeam
