#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "engines/common/review/reviewer.hpp"

namespace hornbeam::tools {

struct ReviewEffort {
  Limits limits{};                 ///< Of each search.
  std::uint64_t least_visits = 0;  ///< Even if that takes longer.
};

/// Scores the moves of one game, in their order.
///
/// A search says little of a move that it dislikes. So the move played is scored by a whole search
/// of the position after it, which then serves the next move too. The engine's own choice gets
/// such a search as well, or a threat that only the deeper search sees would count against the
/// player.
class Judge {
 public:
  Judge(Reviewer& reviewer, const Settings& settings, const ReviewStyle& style,
        const ReviewEffort& effort, std::size_t game)
      : reviewer_(reviewer), settings_(settings), style_(style), effort_(effort), game_(game) {}

  /// Appends the next move to the review. Returns false, and leaves it out, after an interrupt.
  bool add_move(const RecordedMove& move, GameReview& review);

 private:
  struct Examined {
    Candidate candidate;
    std::optional<Finding> after{};  ///< Empty if the move ends the game.
  };

  Finding search();
  Examined examine(MoveCode move);
  void find_best(std::vector<Candidate>& candidates, MoveCode played);
  void name_line(Candidate& candidate);
  [[nodiscard]] float merit_of(const Candidate& candidate) const;

  Reviewer& reviewer_;
  const Settings& settings_;
  const ReviewStyle& style_;
  const ReviewEffort& effort_;
  std::size_t game_;
  std::size_t ply_ = 0;
  std::optional<Finding> known_;  ///< Of the position at `ply_`.
};

}  // namespace hornbeam::tools
