#pragma once

#include <string>
#include <vector>

#include "engines/common/json.hpp"
#include "engines/common/review/reviewer.hpp"

/// A review on standard output.
namespace hornbeam::tools {

/// The marked moves, and each player's counts.
std::vector<std::string> summary_lines(const RecordedGame& game, const GameReview& review,
                                       const ReviewStyle& style);

/// Each player's name, counts and mean loss.
Json players_json(const RecordedGame& game, const GameReview& review, const ReviewStyle& style);

/// The line of `--json`.
Json review_json(const RecordedGame& game, const GameReview& review, const ReviewStyle& style);

}  // namespace hornbeam::tools
