#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hornbeam/search/marks.hpp"

/// A game and what a review finds in it, in terms that suit chess and Go alike.
namespace hornbeam::tools {

/// The bits of a game's own move.
using MoveCode = std::uint16_t;

struct RecordedMove {
  MoveCode code = 0;
  int player = 0;
  bool is_judged = true;  ///< Not so a null move or a handicap stone.
  bool leads_on = true;   ///< The next move is played in the position that this one leaves.
};

/// The legal part of a game's main line.
struct RecordedGame {
  std::size_t number = 0;                ///< In its file, from 1.
  std::array<std::string, 2> players{};  ///< Their names, which may be empty.
  std::string result{};
  std::vector<std::string> facts{};  ///< Such as the event and the date; each may be empty.
  std::vector<RecordedMove> moves{};
  std::vector<std::string> comments{};  ///< The user's: before the first move, and after each.
  std::vector<std::string> warnings{};
};

/// How one player stands.
struct Score {
  float winrate = 0.5f;  ///< A draw counts half.
  float lead = 0;        ///< In pawns or points.
  int mate = 0;          ///< The player's moves up to a proven mate; negative to be mated.

  [[nodiscard]] Score for_opponent() const { return {1 - winrate, -lead, -mate}; }
  /// For player 0, if this is for `player`.
  [[nodiscard]] Score for_first(int player) const { return player == 0 ? *this : for_opponent(); }
};

struct MoveName {
  std::string protocol{};  ///< As UCI or GTP writes it.
  std::string text{};      ///< For people: "Nf6" or "Q16".
  std::string number{};    ///< What goes before that: "12..." or "57 ".
  int from = -1;           ///< Cells of the game's `PictureBoard`, or -1.
  int to = -1;
};

/// A move and its best continuation, scored for the player who makes it.
struct Candidate {
  std::vector<MoveCode> line{};
  Score score{};
  std::uint64_t visits = 0;
  std::vector<MoveName> names{};  ///< Of the line; the shared code fills them in.
};

/// The result of one search.
struct Finding {
  std::vector<Candidate> candidates{};  ///< Best first.
  std::uint64_t visits = 0;
  std::vector<float> ownership{};  ///< For each cell, from -1 to 1 for player 0; or empty.
};

struct ReviewedMove {
  int player = 0;
  std::vector<Candidate> candidates{};  ///< Best first.
  std::size_t played_index = 0;
  bool is_judged = false;
  float loss = 0;  ///< Of win rate or of points; never negative.
  Mark mark = Mark::none;
  std::string remark{};            ///< A sentence on a marked move, without its full stop.
  std::vector<float> ownership{};  ///< Before the move.

  [[nodiscard]] const Candidate& best() const { return candidates.front(); }
  [[nodiscard]] const Candidate& played() const { return candidates[played_index]; }
};

struct GameReview {
  std::vector<ReviewedMove> moves{};  ///< Fewer than the game has, after an interrupt.
  std::vector<float> last_ownership{};
};

/// Such as "12...Nf6 13.e5 Nd5" in chess, and "Q16 R14" in Go.
std::string line_text(const std::vector<MoveName>& line, bool is_numbered);

}  // namespace hornbeam::tools
