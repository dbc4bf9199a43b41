#include "engines/go/search/human_visits.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace hornbeam::go_engine {

HumanVisits::HumanVisits(const HumanSearch& options)
    : share_(std::min(options.root_weightless + options.root_weightful, 1.0f)),
      weightless_part_(share_ > 0 ? options.root_weightless / share_ : 0) {}

void HumanVisits::end_slice(const Search& search) {
  const go::Position& root = search.position();
  at_start_.resize(root.width() * root.height() + 1);
  earlier_.resize(at_start_.size());
  for (const NodeView<go::Position>& child : search.root().children()) {
    const int i = child.move().index(root.width(), root.height());
    if (is_human_) earlier_[i] += child.visits() - std::min(at_start_[i], child.visits());
    at_start_[i] = child.visits();
  }
}

void HumanVisits::begin_human_slice(const Search& search) {
  end_slice(search);
  is_human_ = true;
}

std::uint64_t HumanVisits::next_slice(const Search& search, std::uint64_t limit) {
  if (share_ == 0) return limit;
  const std::uint64_t visits = std::max<std::uint64_t>(search.root().visits(), 1);
  if (!is_human_ && visits < round_end_) {
    begin_human_slice(search);
    return round_end_;
  }
  end_slice(search);
  is_human_ = false;
  round_end_ = std::min(limit, std::max<std::uint64_t>(2 * visits, 32));
  const auto length = static_cast<double>(round_end_ - std::min(visits, round_end_));
  return std::min(visits + static_cast<std::uint64_t>(std::ceil((1 - share_) * length)), limit);
}

std::uint64_t HumanVisits::weightless(const go::Position& root, go::Move move,
                                      std::uint64_t visits) const {
  if (earlier_.empty()) return 0;
  const int i = move.index(root.width(), root.height());
  const std::uint64_t human =
      earlier_[i] + (is_human_ ? visits - std::min(at_start_[i], visits) : 0);
  return std::min<std::uint64_t>(std::llround(weightless_part_ * static_cast<double>(human)),
                                 visits);
}

void HumanVisits::discount(Report<go::Position>& report, const go::Position& root,
                           const go::Value& own) const {
  using Floats = std::array<float, sizeof(go::Value) / sizeof(float)>;
  if (share_ == 0) return;
  // These are of the priors of one slice, and do not explain the visits of all.
  for (MoveReport<go::Position>& move : report.moves) move.score = move.prior_bonus = 0;
  if (weightless_part_ == 0) return;
  auto mean = std::bit_cast<Floats>(own);
  std::uint64_t counted = 1;
  for (MoveReport<go::Position>& move : report.moves) {
    move.visits -= weightless(root, move.move, move.visits);
    if (move.visits == 0) continue;
    counted += move.visits;
    const auto value = std::bit_cast<Floats>(move.value);
    const float weight = static_cast<float>(move.visits) / static_cast<float>(counted);
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += weight * (value[i] - mean[i]);
  }
  std::ranges::stable_sort(report.moves, std::greater(), &MoveReport<go::Position>::visits);
  report.best_move = report.moves.front().move;
  report.visits = counted;
  report.value = std::bit_cast<go::Value>(mean);
}

}  // namespace hornbeam::go_engine
