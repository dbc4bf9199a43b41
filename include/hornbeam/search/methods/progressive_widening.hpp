#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/options.hpp"

namespace hornbeam::detail {

/// Progressive widening (Coulom, 2007; Chaslot et al., 2008), and at chance events double
/// progressive widening (Couetoux et al., 2011). It counts only the moves that other methods have
/// left, so a move that is excluded or proven to lose gives up its place.
template <class S>
class ProgressiveWidening {
 public:
  explicit ProgressiveWidening(Paths<S>& paths) : search_(paths.search) {}
  static bool is_on(const S& search) { return search.options.widening.has_value(); }

  [[gnu::noinline]] void on(const hook::Filter<S>& at) {
    const Widening& widening = *search_.options.widening;
    const ParentStats& parent = at.children.parent;
    // Sequential halving narrows the root in its own way.
    const bool halves = parent.is_root && search_.options.gumbel;
    if (at.children.is_chance() ? !widening.outcomes : halves) return;
    // As the last of the playouts in flight would find it.
    const double visits = parent.visits + std::max(parent.in_flight - 1.0, 0.0);
    const double width = std::ceil(widening.factor * std::pow(visits, widening.exponent));
    at.children.keep_first(static_cast<std::size_t>(std::min<double>(width, parent.legal_moves)));
  }

 private:
  S& search_;
};

}  // namespace hornbeam::detail
