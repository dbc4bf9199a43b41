#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "c/engine.hpp"

/// The structs of hornbeam.h, together with all that they point to. None of them can be moved.
namespace hornbeam::c {

class MoveViews {
 public:
  MoveViews() = default;
  MoveViews(const MoveViews&) = delete;
  MoveViews& operator=(const MoveViews&) = delete;

  const hornbeam_move* one(const MoveName& move) {
    return &moves_.emplace_back(hornbeam_move{move.text.c_str(), move.label.c_str(), move.number});
  }

  const hornbeam_move* const* list(const std::vector<MoveName>& moves) {
    std::vector<const hornbeam_move*>& list = lists_.emplace_back();
    for (const MoveName& move : moves) list.push_back(one(move));
    return list.data();
  }

 private:
  std::deque<hornbeam_move> moves_;
  std::deque<std::vector<const hornbeam_move*>> lists_;
};

class PositionView {
 public:
  explicit PositionView(PositionFacts facts) : facts_(std::move(facts)) {}

  [[nodiscard]] const hornbeam_position* get() const { return &view_; }

 private:
  PositionFacts facts_;
  MoveViews moves_;
  hornbeam_position view_{.to_move = facts_.to_move,
                          .move_count = facts_.move_count,
                          .is_over = facts_.result ? 1 : 0,
                          .result = facts_.result.value_or(0.0f),
                          .result_text = facts_.result_text.c_str(),
                          .legal_moves = moves_.list(facts_.legal_moves),
                          .legal_move_count = facts_.legal_moves.size(),
                          .last_move = facts_.last_move ? moves_.one(*facts_.last_move) : nullptr,
                          .record = facts_.record.c_str(),
                          .board = facts_.board.c_str(),
                          .width = facts_.width,
                          .height = facts_.height,
                          .state = facts_.state.empty() ? nullptr : facts_.state.data()};
};

class ReportView {
 public:
  explicit ReportView(Findings findings) : findings_(std::move(findings)) {
    for (const Candidate& move : findings_.candidates) {
      pointers_.push_back(&candidates_.emplace_back(
          hornbeam_candidate{moves_.list(move.line), move.line.size(), move.visits, move.prior,
                             move.value, move.score, move.mate}));
    }
    constexpr std::array reasons{"none",      "visits",  "time",     "memory",
                                 "requested", "decided", "game_over"};
    view_ = {.best_move = candidates_.empty() ? nullptr : candidates_.front().line[0],
             .candidates = pointers_.data(),
             .candidate_count = pointers_.size(),
             .visits = findings_.visits,
             .evaluations = findings_.evaluations,
             .seconds = findings_.elapsed.count(),
             .value = findings_.value,
             .stop_reason = reasons.at(static_cast<std::size_t>(findings_.stop_reason)),
             .ownership = findings_.ownership.data(),
             .ownership_count = findings_.ownership.size()};
  }

  [[nodiscard]] const hornbeam_report* get() const { return &view_; }

 private:
  Findings findings_;
  MoveViews moves_;
  std::deque<hornbeam_candidate> candidates_;
  std::vector<const hornbeam_candidate*> pointers_;
  hornbeam_report view_{};
};

}  // namespace hornbeam::c
