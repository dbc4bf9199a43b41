#pragma once

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/random.hpp"

#include "engines/common/match/table.hpp"
#include "engines/common/positions.hpp"

namespace hornbeam::tools {

/// The opening of each pair. It does not depend on the length of the match, which can thus grow.
/// `Style` has `playable(position)` and `sensible(position, move)`.
template <class G, class Style>
class Openings {
 public:
  Openings() = default;

  /// Random moves from `start`.
  Openings(const MatchPlan& plan, G start)
      : start_(std::move(start)), seed_(plan.seed), plies_(plan.opening_plies.value_or(4)) {}

  /// The lines of a book, cut already; shuffled, since books tend to be sorted.
  Openings(const MatchPlan& plan, std::vector<NamedPosition<G>> lines) {
    for (NamedPosition<G>& line : lines) {
      if (Style::playable(line.position)) book_.push_back(std::move(line));
    }
    const std::string remedy = "cannot be played on from its end. Cut it with --opening-plies N.";
    if (book_.empty()) throw Error(plan.book + ": every line " + remedy);
    if (book_.size() < lines.size()) {
      std::cerr << plan.book << ": " << lines.size() - book_.size() << " skipped, since the line "
                << remedy << '\n';
    }
    if (2 * book_.size() < plan.games) {
      std::cerr << plan.book << ": has openings for only " << 2 * book_.size()
                << " games. If engines repeat their games, the interval will be too narrow.\n";
    }
    Random random(plan.seed);
    for (std::size_t i = 1; i < book_.size(); ++i) {
      if (const std::size_t other = random.below(i + 1); other != i) {
        std::swap(book_[i], book_[other]);
      }
    }
  }

  [[nodiscard]] NamedPosition<G> of_pair(std::size_t pair) const {
    if (!book_.empty()) return book_[pair % book_.size()];
    Random random(combined_hash(seed_, pair));
    G position = start_;
    for (std::size_t ply = 0; ply < plies_; ++ply) extend(position, random);
    return {std::move(position)};
  }

 private:
  /// By a move that does not end the game, if there is one.
  static void extend(G& position, Random& random) {
    MoveList<typename G::Move> legal;
    position.legal_moves(legal);
    std::vector<typename G::Move> moves;
    for (const auto move : legal) {
      if (!Style::sensible(position, move)) continue;
      position.play(move);
      if (Style::playable(position)) moves.push_back(move);
      position.undo();
    }
    if (!moves.empty()) position.play(moves[random.below(moves.size())]);
  }

  std::vector<NamedPosition<G>> book_;
  G start_;
  std::uint64_t seed_ = 0;
  std::size_t plies_ = 0;
};

}  // namespace hornbeam::tools
