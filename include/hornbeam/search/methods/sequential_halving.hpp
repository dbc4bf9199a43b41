#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hornbeam/core/move_list.hpp"
#include "hornbeam/search/gumbel.hpp"

namespace hornbeam::detail {

/// A root move in sequential halving. Visits from before it began do not count.
struct Candidate {
  double score = 0;  ///< Noise + logit + sigma.
  std::uint64_t finished = 0;
  std::uint64_t started = 0;
};

/// The candidate for the next playout. In each phase the best `width` get equally many visits,
/// which can share a batch; but nobody is dropped on a result that is not yet in, so there may be
/// none. It goes by the counts and not by the playout's number, so a lost playout is simply made up
/// for.
inline std::optional<std::size_t> next_candidate(std::span<const Candidate> candidates,
                                                 std::uint32_t considered,
                                                 std::uint64_t simulations) {
  MoveList<std::uint64_t> started;  // It needs no allocation.
  const std::span counts(started.extend(candidates.size()), candidates.size());
  std::ranges::transform(candidates, counts.begin(), &Candidate::started);
  const bool all_begun =
      std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}) == simulations;
  std::sort(counts.begin(), counts.end(), std::greater());
  std::size_t width = std::min<std::size_t>(considered, candidates.size());
  const std::uint64_t phases = std::bit_width(width - 1);
  std::uint64_t phase_start = 0;
  while (width > 2) {
    const std::uint64_t rounds = std::max<std::uint64_t>(simulations / (phases * width), 1);
    if (counts[width - 1] < phase_start + rounds) break;
    phase_start += rounds;
    width = std::max<std::size_t>(width / 2, 2);
  }
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Candidate& candidate = candidates[i];
    if (candidate.finished < std::min(candidate.started, phase_start)) return std::nullopt;
    if (all_begun && candidate.finished < candidate.started) return std::nullopt;
    if (candidate.started != counts[width - 1]) continue;
    if (!best || candidate.score > candidates[*best].score) best = i;
  }
  return best;
}

/// The root of Gumbel search, as a rule with the hooks of rule.hpp.
struct SequentialHalving {
  const Gumbel& options;
  std::span<const float> noise;                ///< By rank.
  std::span<const std::uint32_t> kept_visits;  ///< By rank: those from before the halving began.
  std::uint64_t simulations = 0;

  [[nodiscard]] auto picker(const ParentStats& root) const {
    const CompletedQ completed(options.c_visit, options.c_scale, options.has_illegal_moves, root);
    std::vector<Candidate> all;
    all.reserve(root.children.size());
    for (const ChildStats& child : root.children) all.push_back(candidate(completed, child));
    return [this, all = std::move(all)]() mutable {
      const std::optional<std::size_t> next = next_candidate(all, options.considered, simulations);
      if (next) ++all[*next].started;
      return next;
    };
  }

  [[nodiscard]] auto policy(const ParentStats& root) const {
    return ImprovedPolicy{options.c_visit, options.c_scale, options.has_illegal_moves}.policy(root);
  }

  /// The best of the moves that lasted longest.
  [[nodiscard]] auto move_scorer(const ParentStats& root) const {
    const CompletedQ completed(options.c_visit, options.c_scale, options.has_illegal_moves, root);
    return [this, completed](const ChildStats& child) {
      const Candidate move = candidate(completed, child);
      return std::pair(move.finished, move.score);
    };
  }

 private:
  [[nodiscard]] Candidate candidate(const CompletedQ& completed, const ChildStats& child) const {
    const std::uint64_t finished = child.visits - kept_visits[child.rank];
    return {noise[child.rank] + completed.logit(child), finished, finished + child.in_flight};
  }
};

}  // namespace hornbeam::detail
