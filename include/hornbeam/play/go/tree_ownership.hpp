#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "hornbeam/games/go/ownership.hpp"
#include "hornbeam/search/node_view.hpp"

namespace hornbeam::go {

/// Who is expected to get each point, in row-major order: from -1 to 1, where 1 is the viewer.
struct TreeOwnership {
  std::vector<float> mean{};
  std::vector<float> stdev{};  ///< Among the lines of play; large where the fight is open.
};

/// Averages the ownership in the payloads at and below `top`, for `viewer`. As in KataGo, a node
/// counts as one of its visits, and its children share the rest by their squared visits, which
/// keeps refuted moves out of the picture. Empty if `top` has no payload.
template <class Priors>
TreeOwnership tree_ownership(const NodeView<Position, Priors>& top, Color viewer) {
  // Below this share a node stands for its subtree, so that the time is bounded in any tree.
  constexpr double least_share = 1e-3;
  struct Part {
    NodeView<Position, Priors> node;
    double share;
  };
  const std::size_t points = top.visits() == 0 ? 0 : top.payload().size();
  TreeOwnership sum{std::vector<float>(points), std::vector<float>(points)};
  for (std::vector<Part> parts(points > 0 ? 1 : 0, {top, 1}); !parts.empty();) {
    const auto [node, share] = parts.back();
    parts.pop_back();
    auto children =
        share < least_share ? std::vector<NodeView<Position, Priors>>() : node.children();
    std::erase_if(children, [](const auto& child) { return child.payload().empty(); });
    const auto own = static_cast<float>(children.empty() ? share : share / node.visits());
    const std::size_t first = parts.size();
    double squares = 0;
    for (const auto& child : children) {
      parts.push_back({child, std::pow(static_cast<double>(child.visits()), 2)});
      squares += parts.back().share;
    }
    for (std::size_t i = first; i < parts.size(); ++i) parts[i].share *= (share - own) / squares;
    const float signed_own = node.to_move() == player_of(viewer) ? own : -own;
    const auto payload = node.payload();
    for (std::size_t i = 0; i < points; ++i) {
      const float owned = unpack_ownership(payload[i]);
      sum.mean[i] += signed_own * owned;
      sum.stdev[i] += own * owned * owned;
    }
  }
  for (std::size_t i = 0; i < points; ++i) {
    sum.mean[i] = std::clamp(sum.mean[i], -1.0f, 1.0f);
    sum.stdev[i] = std::sqrt(std::max(0.0f, sum.stdev[i] - sum.mean[i] * sum.mean[i]));
  }
  return sum;
}

}  // namespace hornbeam::go
