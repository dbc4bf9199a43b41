#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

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
    const auto count = static_cast<std::size_t>(std::min<double>(width, parent.legal_moves));
    if (parent.is_root) remove_less_probable(at.children, count);
    at.children.keep_first(count);
  }

 private:
  /// With noise or `set_root_priors`, the root's moves are not in the order of their priors.
  void remove_less_probable(Children<S>& children, std::size_t count) {
    if (search_.root_moves.by_rank.empty() || children.size() <= count) return;
    keys_.clear();
    for (const ChildStats& child : children.all()) keys_.push_back(key_of(child));
    const auto first_out = keys_.begin() + static_cast<std::ptrdiff_t>(count);
    std::ranges::nth_element(keys_, first_out);
    children.remove_if([&](const ChildStats& child) { return key_of(child) >= *first_out; });
    children.recount_visited_prior();
  }

  using Key = std::pair<float, std::uint32_t>;
  static Key key_of(const ChildStats& child) { return {-child.prior, child.rank}; }

  S& search_;
  std::vector<Key> keys_;
};

}  // namespace hornbeam::detail
