#include "engines/common/review/verdict.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

namespace hornbeam::tools {
namespace {

/// A search that finds a mate this short would also have found one after the other move. To miss or
/// allow it is an inaccuracy at least, even in a game that is decided anyway.
constexpr int short_mate = 3;

/// The mate that the move misses, or if negative the one that it allows; otherwise 0.
int mate_at_stake(const Score& best, const Score& played) {
  if (played.mate < 0 && best.mate >= 0) return played.mate;
  return best.mate > 0 && played.mate <= 0 ? best.mate : 0;
}

std::string harm_of(const ReviewedMove& move, const ReviewStyle& style, int mate) {
  if (mate != 0)
    return fmt::format("{} a mate in {}", mate < 0 ? "allows" : "misses", std::abs(mate));
  if (style.counts_points) return fmt::format("loses {:.1f} points", move.loss);
  return fmt::format("the win rate falls from {:.0f}% to {:.0f}%", 100 * move.best().score.winrate,
                     100 * move.played().score.winrate);
}

}  // namespace

void give_verdict(ReviewedMove& move, const ReviewStyle& style) {
  const Score& best = move.best().score;
  const Score& played = move.played().score;
  const float loss = style.counts_points ? best.lead - played.lead : best.winrate - played.winrate;
  move.loss = std::max(0.0f, loss);
  move.mark = style.thresholds.mark_for(move.loss);
  const int mate = mate_at_stake(best, played);
  if (mate != 0 && std::abs(mate) <= short_mate) move.mark = std::max(move.mark, Mark::inaccuracy);
  if (move.mark == Mark::none) return;
  move.remark = fmt::format("{}, {}; {} was best", mark_name(move.mark), harm_of(move, style, mate),
                            move.best().names.front().text);
  move.remark.front() += 'A' - 'a';
}

}  // namespace hornbeam::tools
