#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engines/common/json.hpp"
#include "engines/common/review/reviewer.hpp"

namespace hornbeam::tools {

/// One self-contained page for the reviews of a file's games. Users' text reaches it only as JSON,
/// which its script never reads as markup.
class ReviewPage {
 public:
  ReviewPage(Reviewer& reviewer, const ReviewStyle& style) : reviewer_(reviewer), style_(style) {}

  /// The bytes that every such page starts with.
  static std::string opening();

  /// `index` is the game's, for the reviewer, which this moves through the game.
  void add(std::size_t index, const RecordedGame& game, const GameReview& review);
  /// `engine` says what has made the review.
  [[nodiscard]] std::string html(const std::string& engine) const;

 private:
  /// For each cell, its index in `kinds_`.
  using Cells = std::vector<std::size_t>;

  Json position_json(Cells& cells, const std::vector<float>& ownership);
  Json candidate_json(const Candidate& candidate, Cells cells);
  Json changes_to(const PictureBoard& board, Cells& cells);

  Reviewer& reviewer_;
  const ReviewStyle& style_;
  std::vector<PictureCell> kinds_;
  std::string games_;  ///< As text, which is far smaller than a `Json`.
};

}  // namespace hornbeam::tools
