#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/search/survey.hpp"

namespace hornbeam::detail {

/// Selection at one node: deals any number of playouts among the children that its survey has read.
template <class State>
class Chooser : public Survey<State> {
 public:
  using Choice = typename Survey<State>::Choice;

  /// Deals as if the playouts came one by one, each seeing the others in flight. Then calls
  /// `take(choice)` for those that got any, in the order of their priors.
  template <class Scorer, class Take>
  void deal(std::uint32_t playouts, const Scorer& score, Take take) {
    if (size_ == 0) return;
    if (scores_.size() < stats_.size()) scores_.resize(stats_.size());
    for (std::size_t i = 0; i < size_; ++i) scores_[i] = score(stats_[i]);
    if (playouts == 1) return take(alone(leaders().best));
    while (playouts > 0) playouts = deal_to_leader(playouts, score);
    hand_out(take);
  }

  /// Deals one playout where no other is in flight, or failing that at random. However long another
  /// thread sits on the best leaves, this finds a free one if there is any.
  template <class Scorer, class Take>
  void deal_detour(const Scorer& score, Random& random, Take take) {
    if (size_ == 0) return;
    std::size_t best = random.below(size_);
    for (std::size_t i = 0; i < size_; ++i) {
      if (!busy(i) && (busy(best) || score(stats_[i]) > score(stats_[best]))) best = i;
    }
    take(alone(best));
  }

  /// Deals the root's playouts by sequential halving, up to the end of the present phase.
  template <class Take>
  [[gnu::noinline]] void deal_by_halving(std::uint32_t playouts, std::vector<Entrant> entrants,
                                         std::uint32_t considered, std::uint64_t simulations,
                                         Take take) {
    for (; playouts > 0; --playouts) {
      const auto next = next_entrant(entrants, considered, simulations);
      if (!next) break;
      ++entrants[*next].started;
      ++choices_[*next].playouts;
    }
    hand_out(take);
  }

 private:
  using Survey<State>::choices_;
  using Survey<State>::size_;
  using Survey<State>::stats_;

  template <class Take>
  void hand_out(Take take) const {
    for (std::size_t i = 0; i < size_; ++i) {
      if (choices_[i].playouts > 0) take(choices_[i]);
    }
  }

  struct Leaders {
    std::size_t best;
    float runner_up;
  };

  /// Gives the best child playouts for as long as it stays the best. Returns how many are left.
  template <class Scorer>
  std::uint32_t deal_to_leader(std::uint32_t playouts, const Scorer& score) {
    const auto [best, runner_up] = leaders();
    Choice& choice = choices_[best];
    do {
      ++choice.playouts;
      if (--playouts == 0) return 0;
      ++stats_[best].in_flight;
      scores_[best] = score(stats_[best]);
    } while (scores_[best] > runner_up && choice.node != nullptr);
    if (choice.node == nullptr && choice.playouts == 1) {
      this->offer_next_untried();
      scores_[size_ - 1] = score(stats_[size_ - 1]);
    }
    return playouts;
  }

  [[nodiscard]] Leaders leaders() const {
    std::size_t best = 0;
    float top = scores_[0];
    float second = -std::numeric_limits<float>::infinity();
    for (std::size_t i = 1; i < size_; ++i) {
      const float score = scores_[i];
      // In this order g++ does not merge the comparison with the next one into a branch.
      second = std::max(second, std::min(top, score));
      best = score > top ? i : best;
      top = std::max(top, score);
    }
    return {best, second};
  }

  [[nodiscard]] Choice alone(std::size_t i) const {
    return {choices_[i].node, choices_[i].number, 1};
  }

  /// A leaf stays claimed for a moment after its playout has left the count in flight.
  [[nodiscard]] bool busy(std::size_t i) const {
    const auto* node = choices_[i].node;
    return stats_[i].in_flight > 0 || (node && node->link.load(relaxed) == state::claimed);
  }

  std::vector<float> scores_;
};

}  // namespace hornbeam::detail
