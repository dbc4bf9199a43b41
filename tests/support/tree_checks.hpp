#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "hornbeam/search/search.hpp"

/// The number of nodes that break an invariant of a tree at rest: nothing is in flight or claimed,
/// and an evaluated node has one visit more than its children together. Proofs, transpositions and
/// recycling break the second.
template <class Search>
int inconsistent_nodes(Search& search, bool visits_add_up = true) {
  using namespace hornbeam::detail;
  auto& tree = SearchAccess::core(search).tree;
  int faults = 0;
  std::set<Index> seen;
  std::vector stack{&tree.root()};
  while (!stack.empty()) {
    const auto& edge = *stack.back();
    stack.pop_back();
    const Index link = edge.link.load(acquire);
    std::uint64_t expected = is_terminal(link) ? edge.counts().visits() : 0;
    if (is_node(link) && seen.insert(link).second) {
      expected = 1;
      tree.for_each_child(tree.node(link), [&](auto& child, auto, auto) {
        expected += child.counts().visits();
        stack.push_back(&child);
      });
    }
    const bool at_rest = edge.counts().in_flight() == 0 && link != link_state::claimed;
    if (!at_rest || (visits_add_up && edge.counts().visits() != expected)) ++faults;
  }
  return faults;
}
