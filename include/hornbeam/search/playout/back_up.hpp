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

  /// Ends the playouts of the steps from `first` on. Those without an answer count as no visit.
  void finish(std::uint32_t first) {
    run(first, true);
    paths_.steps.erase(paths_.steps.begin() + first, paths_.steps.end());
  }

  /// Ends only those that have an answer. The others stay in flight.
  void only_answered(std::uint32_t first) { run(first, false); }

 private:
  static constexpr std::uint32_t lead = 12;

  /// In reverse, so that a step has its children's sums before its turn.
  [[gnu::flatten]] void run(std::uint32_t first, bool all_leave) {
    for (std::uint32_t i = paths_.size(); i-- > first;) {
      if (i >= first + lead) prefetch_ahead(i);
      Step<S>& step = paths_[i];
      const std::uint32_t leaving = all_leave ? step.in_flight : step.answered;
      step.in_flight -= leaving;
      if (step.answered > 0) {
        update(step, leaving);
      } else if (leaving > 0 && step.edge != nullptr) {
        step.edge->remove_virtual_loss(leaving);
      }
    }
  }

  /// A large wave has pushed its own edges out of the processor's cache.
  void prefetch_ahead(std::uint32_t index) {
    if (const auto* edge = paths_[index - lead].edge) prefetch_to_write(*edge);
    methods_.call(hook::WillBackUp<S>{index});
  }

  /// One atomic addition counts the visits and removes the virtual loss of the playouts `leaving`.
  void update(Step<S>& step, std::uint32_t leaving) {
    typename S::Value value = step.mean();
    if (step.depth == 0) paths_.unspent -= step.answered;
    if (step.new_link != link_state::unset) {
      publish(step, value, leaving);
    } else if (!methods_.call(hook::Record<S>{step, value, leaving})) {
      step.edge->add_visits(value, step.answered, leaving);
    }
    methods_.call(hook::BackedUp<S>{step, value});
    if (step.depth > 0) {
      Step<S>& parent = paths_[step.parent];
      parent.add(step.edge->carry_up(paths_.search.values, value, step.player, parent.player),
                 step.answered);
    }
    step.answered = 0;
    step.sum = {};
  }

  /// A new leaf joins the tree only here, when it has both its node and its first visit.
  void publish(Step<S>& step, const typename S::Value& value, std::uint32_t leaving) {
    step.edge->add_first_visits(value, step.player, step.answered, leaving);
    methods_.call(hook::Publish<S>{step, value});
    // Release, paired with every acquire of a link: whoever enters sees the node and the value.
    step.edge->link.store(step.new_link, release);
    step.new_link = link_state::unset;
  }

  Paths<S>& paths_;
  typename S::Methods& methods_;
};

}  // namespace hornbeam::detail
