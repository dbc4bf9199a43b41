#include "engines/common/review/judge.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "engines/common/review/verdict.hpp"
#include "engines/common/system/interrupt.hpp"

namespace hornbeam::tools {
namespace {

/// Beyond this a line rests on single visits, unless it is a proven mate.
constexpr std::size_t longest_line = 8;
/// Of the engine's candidates, so many may get a search of their own.
constexpr std::size_t most_examined = 3;

std::size_t index_of(const std::vector<Candidate>& candidates, MoveCode move) {
  std::size_t index = 0;
  while (index < candidates.size() && candidates[index].line.front() != move) ++index;
  return index;
}

void put_first(std::vector<Candidate>& candidates, std::size_t index) {
  for (; index > 0; --index) std::swap(candidates[index], candidates[index - 1]);
}

}  // namespace

bool Judge::add_move(const RecordedMove& move, GameReview& review) {
  ply_ = review.moves.size();
  if (!known_) {
    reviewer_.go_to(game_, ply_);
    known_ = search();
  }
  ReviewedMove reviewed{.player = move.player,
                        .candidates = std::move(known_->candidates),
                        .is_judged = move.is_judged,
                        .ownership = std::move(known_->ownership)};
  std::vector<Candidate>& candidates = reviewed.candidates;
  if (move.is_judged && index_of(candidates, move.code) > 0) find_best(candidates, move.code);

  Examined played = examine(move.code);
  if (caught_interrupt() != 0) return false;
  std::size_t index = index_of(candidates, move.code);
  if (index == candidates.size()) candidates.emplace_back();
  candidates[index] = std::move(played.candidate);
  if (merit_of(candidates[index]) >= merit_of(candidates.front()))
    put_first(candidates, std::exchange(index, 0));
  reviewed.played_index = index;

  for (Candidate& candidate : candidates) name_line(candidate);
  if (move.is_judged) give_verdict(reviewed, style_);
  review.moves.push_back(std::move(reviewed));
  review.last_ownership = played.after ? played.after->ownership : std::vector<float>();
  known_ = move.leads_on ? std::move(played.after) : std::nullopt;
  return true;
}

Finding Judge::search() {
  Finding found = reviewer_.search(settings_, effort_.limits);
  if (found.visits >= effort_.least_visits || caught_interrupt() != 0) return found;
  return reviewer_.search(settings_, {.visits = effort_.least_visits});
}

Judge::Examined Judge::examine(MoveCode move) {
  reviewer_.go_to(game_, ply_);
  reviewer_.play(move);
  if (const std::optional<Score> result = reviewer_.result()) return {{{move}, *result}};
  Finding after = search();
  const Candidate& reply = after.candidates.at(0);
  Candidate candidate{{move}, reply.score.for_opponent(), after.visits};
  if (candidate.score.mate > 0) ++candidate.score.mate;  // This move counts too.
  candidate.line.insert(candidate.line.end(), reply.line.begin(), reply.line.end());
  return {std::move(candidate), std::move(after)};
}

/// Examines the engine's choice, and any rival that looks clearly better once that is done. Puts
/// the best of them first.
void Judge::find_best(std::vector<Candidate>& candidates, MoveCode played) {
  std::size_t best = 0;
  for (std::size_t i = 0; i < std::min(candidates.size(), most_examined); ++i) {
    const auto gain = [&] { return merit_of(candidates[i]) - merit_of(candidates[best]); };
    const MoveCode move = candidates[i].line.front();
    if (i > 0 && (move == played || gain() < style_.thresholds.inaccuracy)) continue;
    candidates[i] = examine(move).candidate;
    if (gain() > 0) best = i;
  }
  put_first(candidates, best);
}

void Judge::name_line(Candidate& candidate) {
  const std::size_t to_mate = 2 * static_cast<std::size_t>(std::abs(candidate.score.mate));
  candidate.line.resize(std::min(candidate.line.size(), std::max(longest_line, to_mate)));
  reviewer_.go_to(game_, ply_);
  for (const MoveCode move : candidate.line) {
    candidate.names.push_back(reviewer_.name_of(move));
    reviewer_.play(move);
  }
}

/// Among mates, the quicker win and the slower loss are a little better.
float Judge::merit_of(const Candidate& candidate) const {
  const Score& score = candidate.score;
  if (style_.counts_points) return score.lead;
  return score.winrate + (score.mate == 0 ? 0 : 0.01f / static_cast<float>(score.mate));
}

}  // namespace hornbeam::tools
