#include "hornbeam/search/tree/tree.hpp"

#include <vector>

#include "hornbeam/search/storage.hpp"

#include "support/catch.hpp"

TEST_CASE("only an equally probable move stands in for one that another thread opened") {
  using Tree = hornbeam::detail::Tree<int, float, hornbeam::CompactPriors>;
  Tree tree;
  hornbeam::detail::ThreadAllocator allocator;
  const std::vector<int> moves{10, 11, 12, 13, 14};
  const std::vector<float> priors{2, 1, 4, 2, 2};
  auto& node = tree.node(tree.make_node(moves.size(), 0, allocator));
  tree.fill(node, priors, 11, 0);
  const auto open = [&](std::uint32_t rank) {
    const Tree::Edge* child =
        tree.open_child(node, tree.rank_or_equally_probable(node, rank), moves, allocator);
    return child != nullptr ? child->move : -1;
  };
  CHECK(open(0) == 12);
  CHECK(open(0) == -1);  // The next is less probable.
  CHECK(open(2) == -1);  // Its turn has not come.
  CHECK(open(1) == 10);
  CHECK(open(0) == -1);
  CHECK(open(1) == 13);
  CHECK(open(1) == 14);
  CHECK(open(3) == -1);
  CHECK(open(4) == 11);
  CHECK(open(4) == -1);  // None is left.
}
