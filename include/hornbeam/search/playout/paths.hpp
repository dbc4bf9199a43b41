#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "hornbeam/search/counters.hpp"
#include "hornbeam/search/tree/tree.hpp"

// An edge's `link` is one atomic number, which says how far the edge has got:
//
//   open --- a playout claims it ---> claimed --- back-up ---> the index of its Node, or `finished`
//     ^---------- its batch is dropped --'
//
// `finished` means that the game is over there. `is_terminal` covers that, and the marks with which
// a method may end a line early. A step whose edge does not exist yet reads as `unset`.
namespace hornbeam::detail {

/// One edge that some playouts took. All that took it in one wave share the step, so the edge is
/// written once for all of them, which keeps threads from fighting over the top of the tree.
template <class S>
struct Step {
  Step(typename S::Edge* taken, std::uint32_t count) : edge(taken), in_flight(count) {}

  typename S::Edge* edge;         ///< Null for a new move, until expansion has made its edge.
  std::uint32_t parent = 0;       ///< The index of the step above; none at depth 0, the root.
  std::uint32_t first_child = 0;  ///< That of the first step below. The others follow it.
  std::uint32_t rank = 0;         ///< The move's place among its siblings, by prior.
  std::uint32_t depth = 0;
  /// `unset` unless we have claimed the edge. Then `claimed`, until we know what it will link to.
  Index new_link = link_state::unset;
  std::uint16_t children = 0;
  std::uint16_t in_flight;     ///< The playouts here. Each is a virtual loss on the edge.
  std::uint16_t answered = 0;  ///< How many of them have a value, which is then in `sum`.
  std::uint16_t stopped = 0;   ///< How many a hook has told to take the edge's value as it is.
  std::uint8_t player = 0;     ///< Who is to move after the edge. Values here are for that player.
  typename S::StepNotes notes{};  ///< For the hooks.
  Doubles<typename S::Value> sum{};

  /// Acquire, paired with the release in `BackUp::publish`.
  [[nodiscard]] Index link() const { return edge ? edge->link.load(acquire) : link_state::unset; }

  void add(const typename S::Value& value, std::uint32_t count) {
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += double{field_of(value, i)} * count;
    answered += count;
  }

  [[nodiscard]] typename S::Value mean() const {
    const double share = 1.0 / answered;
    return value_of_fields<typename S::Value>([&](std::size_t i) { return sum[i] * share; });
  }

  /// Release, paired with the acquire of the next claim, which must also see the move and prior.
  void unclaim() {
    edge->link.store(link_state::open, release);
    new_link = link_state::unset;
  }
};

/// The paths of one gather's playouts, and all else that its three stages and the hooks share.
template <class S>
struct Paths {
  S& search;                     ///< The tree, root position, rule and options of all threads.
  std::vector<Step<S>> steps{};  ///< A small tree of their own, with parents before children.
  ThreadAllocator allocator{};
  Counters counters{};
  std::uint64_t visit_limit = 0;  ///< The root's visits at which the caller will stop.
  std::uint32_t unspent = 0;      ///< Visits from the shared budget that the root has not got yet.

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(steps.size()); }
  Step<S>& operator[](std::uint32_t index) { return steps[index]; }

  /// Sends playouts along an edge, and puts their virtual loss on it.
  Step<S>& push(typename S::Edge* edge, std::uint32_t playouts) {
    Step<S>& step = steps.emplace_back(edge, playouts);
    if (edge != nullptr) edge->add_virtual_loss(playouts);
    return step;
  }

  /// Ends so many playouts at a step, with this value.
  void answer(Step<S>& step, const typename S::Value& value, std::uint32_t playouts) {
    step.add(value, playouts);
    counters.depth_sum += std::uint64_t{step.depth} * playouts;
    if (step.depth > counters.max_depth) counters.max_depth = step.depth;
  }

  /// Removes the virtual loss, claims and unpublished nodes of the playouts that are still here.
  /// Their new edges remain, unvisited. It goes from the leaves up, so that no thread finds a claim
  /// below an edge that has nothing in flight.
  void abandon() {
    for (; !steps.empty(); steps.pop_back()) {
      Step<S>& step = steps.back();
      if (is_node(step.new_link)) search.tree.retire(step.new_link);  // To be freed later.
      if (step.new_link != link_state::unset) step.unclaim();
      if (step.in_flight > 0 && step.edge) step.edge->remove_virtual_loss(step.in_flight);
    }
  }
};

}  // namespace hornbeam::detail
