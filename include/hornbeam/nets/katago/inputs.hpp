#pragma once

#include <algorithm>

#include "hornbeam/nets/katago/features.hpp"
#include "hornbeam/nets/katago/layout.hpp"
#include "hornbeam/nn/session.hpp"

namespace hornbeam::katago::detail {

/// The planes and globals that every network takes; not a human-style one's metadata.
inline void write_inputs(const View& view, const Layout& layout, LadderMemo& ladders,
                         const nn::detail::Row& row) {
  const Planes planes = view.planes(ladders);
  for (int plane = 0; plane < plane_count; ++plane) layout.pack(planes[plane], row.plane(plane));
  std::ranges::copy(view.globals(), row.globals.begin());
}

}  // namespace hornbeam::katago::detail
