#include "go/job.hpp"

#include <algorithm>

namespace hornbeam::go_engine {
namespace {

std::string hex_text(std::uint64_t key) {
  std::string text(16, '0');
  for (auto digit = text.rbegin(); key != 0; key >>= 4) *digit++ = "0123456789ABCDEF"[key & 15];
  return text;
}

/// Equal for boards that are reflections or rotations of each other.
std::uint64_t symmetric_key(const go::Position& position) {
  const int width = position.width();
  const int height = position.height();
  std::uint64_t least = UINT64_MAX;
  for (int symmetry = 0; symmetry < (width == height ? 8 : 4); ++symmetry) {
    std::uint64_t key = go::detail::combine(width * 32 + height, position.to_move());
    for (int i = 0; i < width * height; ++i) {
      const int x = (symmetry & 2) != 0 ? width - 1 - i % width : i % width;
      const int y = (symmetry & 1) != 0 ? height - 1 - i / width : i / width;
      const go::Move point = symmetry < 4 ? go::Move::at(x, y) : go::Move::at(y, x);
      key = go::detail::combine(key, go::detail::side(position.at(point)));
    }
    least = std::min(least, key);
  }
  return least;
}

}  // namespace

void Job::begin() {
  const Options& options = query_->options;
  go::Position root = query_->position(turn_);
  root.open_for_search({.conservative_pass = options.player.conservative_pass});
  SearchOptions search = options.common.search_options();
  search.memory_bytes = memory_bytes_;
  search.payload_bytes = query_->wanted.needs_payload() ? go::ownership_bytes(root) : 0;
  search.play_on = true;
  search_.emplace(std::move(root), search, options.analysis_rule());
  search_->set_values(go::centered_on(options.player.values, search_->position(), {}));
  limits_ = options.limits();
  start_ = std::chrono::steady_clock::now();
}

Gathered Job::gather(Batch<go::Position>& batch, std::size_t leaves) {
  if (!search_) begin();
  return search_->gather(batch, {.visits = first_look_ ? limits_.visits : 1, .leaves = leaves});
}

void Job::end_first_look() {
  if (search_->root().visits() == 0) return;
  first_look_ = search_->report();
  const go::Position root = search_->position();
  const std::vector<go::Move> moves = filtered_moves(root, query_->filters);
  has_moves_ = !moves.empty();
  if (!has_moves_) limits_.visits = 1;
  // The root's utility was reckoned around another centre. The cache makes the second look free.
  search_->reset(root);
  search_->set_values(go::centered_on(query_->options.player.values, root, first_look_->value));
  if (moves.size() < first_look_->moves.size()) search_->restrict_root(moves);
}

bool Job::reached_limit() const {
  const std::uint64_t visits = first_look_ ? search_->root().visits() : 0;
  return visits >= limits_.visits ||
         (visits > 0 && std::chrono::steady_clock::now() - start_ >= limits_.time);
}

Json Job::answer(bool interim) const {
  Json answer{{"id", query_->id}, {"turnNumber", turn_}, {"isDuringSearch", interim}};
  if (!first_look_ || search_->root().visits() == 0) {
    answer["noResults"] = true;
    return answer;
  }
  Report<go::Position> report = search_->report();
  if (!has_moves_) report.moves.clear();
  if (!search_->options().gumbel) go::prefer_lcb(report, query_->options.player_options().lcb);
  answer.update(findings(*search_, report, query_->wanted, query_->options));
  add_first_look(answer);
  return answer;
}

void Job::add_first_look(Json& answer) const {
  const go::Position& root = search_->position();
  const go::Color viewer = viewer_of(query_->options.perspective, root.color_to_move());
  const go::Value raw =
      go::Values::cross(first_look_->value, root.to_move(), go::detail::side(viewer));
  Json& info = answer["rootInfo"];
  info["currentPlayer"] = root.color_to_move() == go::Color::black ? "B" : "W";
  info["thisHash"] = hex_text(root.transposition_key());
  info["symHash"] = hex_text(symmetric_key(root));
  for (const auto& [name, value] : {std::pair{"rawWinrate", raw.winrate()},
                                    {"rawLead", raw.lead},
                                    {"rawScoreSelfplay", raw.score_mean},
                                    {"rawScoreSelfplayStdev", raw.score_stdev()},
                                    {"rawNoResultProb", raw.no_result},
                                    {"rawStWrError", raw.value_error / 2},
                                    {"rawStScoreError", raw.score_error}}) {
    info[name] = tools::json_number(value);
  }
  if (!query_->policy) return;
  std::vector<double> policy(root.width() * root.height() + 1, -1);
  for (const MoveReport<go::Position>& move : first_look_->moves) {
    policy[move.move.index(root.width(), root.height())] = tools::json_number(move.prior);
  }
  answer["policy"] = policy;
}

}  // namespace hornbeam::go_engine
