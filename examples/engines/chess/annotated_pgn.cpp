#include "engines/chess/annotated_pgn.hpp"

#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "hornbeam/games/chess/pgn_notes.hpp"

namespace hornbeam::chess_engine {
namespace {

/// Of the position after the move, for White. A mate on the board has none.
std::string eval_after(const tools::ReviewedMove& move) {
  tools::Score score = move.played().score;
  if (score.mate == 1) return {};
  if (score.mate > 0) --score.mate;
  score = score.for_first(move.player);
  if (score.mate != 0) return '#' + std::to_string(score.mate);
  const long size = std::abs(std::lround(100 * score.lead));
  const std::string sign = size > 0 && score.lead < 0 ? "-" : "";
  return sign + std::to_string(size / 100) + '.' + std::to_string(100 + size % 100).substr(1);
}

chess::PgnNote note_on(const tools::ReviewedMove& move) {
  constexpr std::array nags{0, 6, 2, 4};
  return {.eval = eval_after(move),
          .nag = nags[static_cast<std::size_t>(move.mark)],
          .remark = move.remark,
          .variation = move.mark == Mark::none ? "" : tools::line_text(move.best().names, true)};
}

}  // namespace

struct AnnotatedPgn::State {
  std::string source;
  std::vector<std::vector<std::size_t>> offsets{};
  std::vector<chess::PgnNotes> notes{};
};

AnnotatedPgn::AnnotatedPgn(std::string text)
    : state_(std::make_unique<State>(State{std::move(text)})) {}

AnnotatedPgn::~AnnotatedPgn() = default;

const std::string& AnnotatedPgn::source() const { return state_->source; }

void AnnotatedPgn::add_game(const std::vector<std::size_t>& offsets) {
  state_->offsets.push_back(offsets);
}

std::vector<std::vector<std::string>> AnnotatedPgn::comments() const {
  std::vector<std::vector<std::string>> all;
  all.reserve(state_->offsets.size());
  for (const auto& offsets : state_->offsets) all.push_back(chess::pgn_comments(source(), offsets));
  return all;
}

void AnnotatedPgn::annotate(std::size_t game, const tools::GameReview& review) {
  chess::PgnNotes notes{state_->offsets.at(game)};
  for (const tools::ReviewedMove& move : review.moves) notes.moves.push_back(note_on(move));
  state_->notes.push_back(std::move(notes));
}

std::string AnnotatedPgn::text() const { return chess::annotate_pgn(source(), state_->notes); }

}  // namespace hornbeam::chess_engine
