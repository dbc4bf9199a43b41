#pragma once

#include <cstdint>

#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/tree/prefetch.hpp"

namespace hornbeam::detail {

/// Back-up: carries the leaves' values to the root. Each edge on the way takes them into its
/// running mean and its visits, and loses their virtual loss.
template <class S>
class BackUp {
 public:
  BackUp(Paths<S>& paths, typename S::Methods& methods) : paths_(paths), methods_(methods) {}

  /// Takes the steps from `first` on, in reverse, so that a step has its children's sums before its
  /// turn. With `finish` the unanswered playouts leave too; otherwise they stay in flight.
  [[gnu::flatten]] void run(std::uint32_t first, bool finish) {
    for (std::uint32_t i = paths_.size(); i-- > first;) {
      if (i >= first + lead) prefetch_ahead(i);
      Step<S>& step = paths_[i];
      const std::uint32_t returned = finish ? step.playouts : step.answered;
      step.playouts -= returned;
      if (step.answered > 0) {
        update(step, returned);
      } else if (returned > 0 && step.edge != nullptr) {
        step.edge->remove_virtual_loss(returned);
      }
    }
    if (finish) paths_.steps.erase(paths_.steps.begin() + first, paths_.steps.end());
  }

 private:
  static constexpr std::uint32_t lead = 12;

  /// A large wave has pushed its own edges out of the cache.
  void prefetch_ahead(std::uint32_t index) {
    if (const auto* edge = paths_[index - lead].edge) prefetch_to_write(*edge);
    methods_.call(hook::WillBackUp<S>{index});
  }

  void update(Step<S>& step, std::uint32_t returned) {
    typename S::Value value = step.mean();
    if (step.new_link != link_state::unset) {
      publish(step, value, returned);
    } else if (!methods_.call(hook::Record<S>{step, value, returned})) {
      step.edge->add_visits(value, step.answered, returned);
    }
    methods_.call(hook::BackedUp<S>{step, value});
    if (step.depth > 0) {
      Step<S>& parent = paths_[step.parent];
      // `cross` gives the value for the parent's player: if that is the opponent, its negative.
      parent.add(paths_.search.values.cross(value, step.player, parent.player), step.answered);
    }
    step.answered = 0;
    step.sum = {};
  }

  /// A new leaf joins the tree only here, when it has both its node and its first visit.
  void publish(Step<S>& step, const typename S::Value& value, std::uint32_t returned) {
    step.edge->add_first_visits(value, step.player, step.answered, returned);
    methods_.call(hook::Publish<S>{step, value});
    // Release, paired with every acquire of a link: whoever enters sees the node and the value.
    step.edge->link.store(step.new_link, release);
    step.new_link = link_state::unset;
  }

  Paths<S>& paths_;
  typename S::Methods& methods_;
};

}  // namespace hornbeam::detail
