#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hornbeam/search/bounds.hpp"
#include "hornbeam/search/node.hpp"

namespace hornbeam::detail {

/// The nodes that some playouts passed. Playouts that share a node share its step, so a node is
/// written once for a whole batch: that is what keeps threads from fighting over the top of the
/// tree.
template <class Node, class Value>
class Trail {
 public:
  static constexpr std::uint32_t no_parent = ~std::uint32_t{0};

  struct Step {
    Node* node = nullptr;              ///< Null until the move is opened, and if that fails.
    std::uint32_t parent = no_parent;  ///< Always an earlier step.
    std::uint32_t number = 0;          ///< The node's place among its siblings.
    std::uint32_t held = 0;            ///< Playouts that this trail has in flight at the node.
    std::uint32_t answered = 0;        ///< Of those, the ones that `sum` holds.
    std::uint32_t first_child = 0;     ///< The steps below this one, which are neighbours.
    std::uint32_t children = 0;
    std::uint32_t ending = 0;        ///< Playouts that end here although the node has a body.
    Index new_link = state::unborn;  ///< Set while the node is claimed: what it will become.
    Bounds window{};                 ///< The results that would be news, while `hunting`.
    std::uint8_t player = 0;
    bool hunting = false;  ///< For a quicker end than the one that the root has proven.
    bool sharp = false;    ///< One of its moves is known to lose, so others may well lose too.
    bool recheck = false;  ///< Its bounds may have changed.
    std::array<double, Node::width> sum{};

    [[nodiscard]] Index link() const {
      return node != nullptr ? node->link.load(acquire) : state::unborn;
    }

    void answer(const Value& value, std::uint32_t playouts) {
      const auto parts = std::bit_cast<Floats<Value>>(value);
      for (std::size_t i = 0; i < Node::width; ++i) sum[i] += double{parts[i]} * playouts;
      answered += playouts;
    }

    void unclaim() {
      // Release, paired with the acquire of the next claim, which must also see the move and prior.
      node->link.store(state::open, release);
      new_link = state::unborn;
    }
  };

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(steps_.size()); }
  Step& operator[](std::uint32_t step) { return steps_[step]; }
  void truncate(std::uint32_t size) { steps_.resize(size); }

  void hold(Node* node, std::uint32_t parent, std::uint32_t number, std::uint32_t playouts) {
    Step& step = steps_.emplace_back();  // In place: copying one that was just written stalls.
    step.node = node;
    step.parent = parent;
    step.number = number;
    step.held = playouts;
    if (node != nullptr) node->hold(playouts);
  }

  /// Leaves the tree as if the playouts still held had never begun. `retire` takes their bodies.
  template <class Retire>
  void abandon(Retire retire) {
    for (; !steps_.empty(); steps_.pop_back()) {  // Leaves first: a detour trusts an idle path.
      Step& step = steps_.back();
      if (is_body(step.new_link)) retire(step.new_link);
      if (step.new_link != state::unborn) step.unclaim();
      if (step.held > 0 && step.node != nullptr) step.node->let_go(step.held);
    }
  }

 private:
  std::vector<Step> steps_;
};

}  // namespace hornbeam::detail
