#pragma once

#include <cstdint>
#include <vector>

#include "hornbeam/search/tree/node.hpp"
#include "hornbeam/search/tree/position_stack.hpp"

// The edges and nodes of a saved tree, depth first; docs/reference/formats.md has the layout.
// Writer and reader both play the game along the way, so that no file can bring a move into a tree
// that is not legal there.
namespace hornbeam::detail {

/// An edge's kind in a file is its link, or one of these.
inline constexpr std::uint16_t new_node = 256;
inline constexpr std::uint16_t known_node = 257;
static_assert(new_node == Arena::first_index && link_state::adjudicated == 7,
              "they are part of the format");

/// Calls `visit(edge, its position, its depth)`, which returns the node to go on with, if any.
template <class S, class Visit>
void walk_with_positions(S& search, Visit visit) {
  using Positions = PositionStack<typename S::Game>;
  struct Pending {
    typename S::Edge* edge;
    typename Positions::Mark parent;
    std::uint32_t depth;
  };
  Positions positions;
  std::vector<Pending> stack{{&search.tree.root(), positions.start(search.position, 0), 0}};
  while (!stack.empty()) {
    const auto [edge, parent, depth] = stack.back();
    stack.pop_back();
    const auto mark = depth == 0 ? parent : positions.enter(parent, edge->move, false);
    const Node* node = visit(*edge, positions.at(mark), depth);
    if (node == nullptr) continue;
    search.tree.for_each_child(*node, [&, below = depth + 1](auto& child, auto, auto) {
      stack.push_back({&child, mark, below});
    });
  }
}

}  // namespace hornbeam::detail
