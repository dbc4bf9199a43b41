#pragma once

#include <cstddef>
#include <cstdint>

#include "hornbeam/core/leaf.hpp"

namespace hornbeam {

/// Finds every move equally likely and every position even, for any game. With it, a search sees
/// only the ends of games, and its speed is that of the tree and the rules alone.
struct UniformEvaluator {
  template <class G>
  ValueOf<G> operator()(const Leaf<G>& /*leaf*/) const {
    return {};
  }

  /// Large, so that many playouts share each pass through the top of the tree.
  static std::size_t batch_size() { return 4096; }
  static std::uint64_t fingerprint() { return 1; }
};

}  // namespace hornbeam
