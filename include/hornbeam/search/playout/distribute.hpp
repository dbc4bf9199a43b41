#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/search/tree/children.hpp"

namespace hornbeam::detail {

/// Shares out playouts among one node's children as if they came one by one, each seeing the
/// earlier ones in flight, and calls `take(child, playouts)` for each child that got any. Of the
/// moves that have no edge yet, only the most probable is a child; once it is taken, the next one
/// joins.
template <class S>
class Distributor {
 public:
  explicit Distributor(Children<S>& children) : children_(children) {}

  /// Each playout takes the greatest score. A child's score falls as its `in_flight` grows: that is
  /// the virtual loss, which spreads a wave over the tree. How it falls is up to the rule; PUCT
  /// adds `in_flight` to the visits in its exploration term, and can also count it as losses in Q.
  template <class Score, class Take>
  void by_scores(std::uint32_t playouts, const Score& score, Take take) {
    if (playouts == 1) return take(best_of_all(score), 1);
    make_room();
    for (std::size_t i = 0; i < children_.size(); ++i) shares_[i] = {score(children_[i]), 0};
    while (playouts > 0) {
      const auto [best, second_score] = best_two();
      bool joined = false;
      do {  // Only this child's score changes, so it needs no comparing with all the others.
        joined = give(best, --playouts);
        if (playouts > 0) shares_[best].score = score(children_[best]);
      } while (playouts > 0 && shares_[best].score > second_score && !joined);
      if (joined) shares_[children_.size() - 1].score = score(children_[children_.size() - 1]);
    }
    hand_out(take);
  }

  /// Each playout takes the child that `pick()` names. If it names none, the rest go no further.
  template <class Pick, class Take>
  void by_picks(std::uint32_t playouts, Pick pick, Take take) {
    std::optional<std::size_t> next = checked(pick());
    if (playouts == 1 && next) return take(children_[*next], 1);
    make_room();
    std::fill_n(shares_.begin(), children_.size(), Share{});
    for (; next; next = playouts > 0 ? checked(pick()) : std::nullopt) give(*next, --playouts);
    if (std::ranges::none_of(children_.all(), &ChildStats::in_flight)) {
      throw Error("the rule picked no child, and none has a playout in flight to wait for");
    }
    hand_out(take);
  }

  /// The best child that no playout is in, or else a random one.
  template <class Score>
  const ChildStats& detour(const Score& score) {
    const ChildStats* best = &children_[random_.below(children_.size())];
    for (const ChildStats& child : children_.all()) {
      if (!is_busy(child) && (is_busy(*best) || score(child) > score(*best))) best = &child;
    }
    return *best;
  }

 private:
  struct Share {
    float score = 0;
    std::uint32_t playouts = 0;
  };

  [[nodiscard]] std::optional<std::size_t> checked(std::optional<std::size_t> pick) const {
    if (pick >= children_.size()) throw Error("the rule picked a child that does not exist");
    return pick;
  }

  void make_room() {
    if (shares_.size() < children_.parent.legal_moves) shares_.resize(children_.parent.legal_moves);
  }

  /// The first in a tie.
  template <class Score>
  const ChildStats& best_of_all(const Score& score) {
    const ChildStats* best = &children_[0];
    float top = score(*best);
    for (const ChildStats& child : children_.all().subspan(1)) {
      const float its_score = score(child);
      best = its_score > top ? &child : best;
      top = std::max(top, its_score);
    }
    return *best;
  }

  /// Gives a child one playout, with `left` still to come. Returns whether another child joined.
  bool give(std::size_t index, std::uint32_t left) {
    ChildStats& child = children_[index];
    ++child.in_flight;
    if (++shares_[index].playouts > 1 || left == 0 || children_.edge(child) != nullptr)
      return false;
    if (!children_.list_next_unopened()) return false;
    shares_[children_.size() - 1] = {};
    return true;
  }

  template <class Take>
  void hand_out(Take take) {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      if (shares_[i].playouts > 0) take(children_[i], shares_[i].playouts);
    }
  }

  /// The index of the greatest score, the first in a tie; and the second greatest score.
  [[nodiscard]] std::pair<std::size_t, float> best_two() const {
    std::size_t best = 0;
    float top = shares_[0].score;
    float second = -std::numeric_limits<float>::infinity();
    for (std::size_t i = 1; i < children_.size(); ++i) {
      const float score = shares_[i].score;
      // In this order g++ does not merge the comparison with the next one into a branch.
      second = std::max(second, std::min(top, score));
      best = score > top ? i : best;
      top = std::max(top, score);
    }
    return {best, second};
  }

  /// A leaf stays claimed for a moment after its virtual loss is gone.
  [[nodiscard]] bool is_busy(const ChildStats& child) const {
    const auto* edge = children_.edge(child);
    return child.in_flight > 0 || (edge && edge->link.load(relaxed) == link_state::claimed);
  }

  Children<S>& children_;
  std::vector<Share> shares_;  ///< One for each child.
  Random random_{0};
};

}  // namespace hornbeam::detail
