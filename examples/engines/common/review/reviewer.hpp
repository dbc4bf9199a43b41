#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/skipped.hpp"
#include "hornbeam/search/picture.hpp"

#include "engines/common/review/findings.hpp"
#include "engines/common/selection.hpp"
#include "engines/common/workbench.hpp"

namespace hornbeam::tools {

/// How a game's reviews differ.
struct ReviewStyle {
  std::string_view extension{};               ///< Of its files, with the dot.
  std::array<std::string_view, 2> colours{};  ///< Of players 0 and 1.
  bool counts_points = false;                 ///< Losses are of points, and not of win rate.
  MarkThresholds thresholds{};
};

/// A user's file, decoded.
struct GameFile {
  std::string name{};
  std::string text{};
  bool was_utf16 = false;
};

/// All that `review` knows of a game. It holds one file, and one position of a game in it. Games go
/// by their index among those that `read` has handed on.
class Reviewer {
 public:
  virtual ~Reviewer() = default;

  [[nodiscard]] virtual ReviewStyle style() const = 0;

  /// Hands on the games that the counter wants, without their comments.
  virtual void read(GameFile file, GameCounter& counter, const RecordSink<RecordedGame>& take) = 0;
  /// For each game, as `RecordedGame::comments`.
  [[nodiscard]] virtual std::vector<std::vector<std::string>> comments() const = 0;
  virtual void annotate(std::size_t game, const GameReview& review) = 0;
  /// The whole file, with what `annotate` has been given so far.
  [[nodiscard]] virtual std::string annotated() const = 0;
  /// The text of any file of games, without the notes of reviews on the games that are wanted.
  [[nodiscard]] virtual std::string without_notes(std::string_view text,
                                                  GameCounter counter) const = 0;

  /// To the position in which the move with this index is played.
  virtual void go_to(std::size_t game, std::size_t ply) = 0;
  virtual void play(MoveCode move) = 0;
  [[nodiscard]] virtual MoveName name_of(MoveCode move) const = 0;
  [[nodiscard]] virtual PictureBoard board() const = 0;
  /// For the player who has just moved, if that has ended the game or lets a player claim a draw.
  [[nodiscard]] virtual std::optional<Score> result() const = 0;

  /// After `read`.
  virtual ModelInfo load(const Settings& settings) = 0;
  /// Keeps the tree of the last search, if the position lies near that one.
  virtual Finding search(const Settings& settings, const Limits& limits) = 0;
};

/// The best few moves of a report, of those that it has tried.
template <class G>
Finding finding_of(const Report<G>& report, Candidate (*candidate_of)(const MoveReport<G>&)) {
  Finding found{.visits = report.visits};
  for (const MoveReport<G>& move : report.moves) {
    if (found.candidates.empty() || (move.visits > 0 && found.candidates.size() < 5))
      found.candidates.push_back(candidate_of(move));
  }
  return found;
}

}  // namespace hornbeam::tools
