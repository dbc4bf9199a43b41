#include "hornbeam/search/tree.hpp"

#include <vector>

#include "support/catch.hpp"

TEST_CASE("only an equally probable move stands in for one that another thread opened") {
  using Tree = hornbeam::detail::Tree<int, float, hornbeam::CompactPriors>;
  Tree tree;
  Tree::Purse purse;
  const std::vector<int> moves{10, 11, 12, 13, 14};
  const std::vector<float> priors{2, 1, 4, 2, 2};
  auto& body = tree.body(tree.make_body(moves.size(), purse));
  tree.fill(body, priors, 11, 0);
  const auto open = [&](std::uint32_t number) {
    const Tree::Node* child = tree.open_child(body, tree.stand_in_for(body, number), moves, purse);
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
