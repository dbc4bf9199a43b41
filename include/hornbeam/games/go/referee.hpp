#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hornbeam/games/go/board.hpp"
#include "hornbeam/games/go/rules.hpp"
#include "hornbeam/games/go/scoring.hpp"
#include "hornbeam/games/go/steps.hpp"

namespace hornbeam::go::detail {

/// The rules of play: ko, passes, phases and the end. Phase 0 is normal play; under territory
/// scoring phases 1 and 2, the encore, follow it to settle life and death.
class Referee {
 public:
  /// `prisoners` is Black's stones less White's that were captured before this board.
  Referee(const Board& board, const Rules& rules, Color first, int prisoners)
      : board_(board), rules_(rules), ever_(board.stones()) {
    Step step;
    step.to_move = first;
    step.stone_count =
        prisoners + board.stones(Color::black).count() - board.stones(Color::white).count();
    finish(step, {});
  }

  [[nodiscard]] const Board& board() const { return board_; }
  [[nodiscard]] const Rules& rules() const { return rules_; }
  [[nodiscard]] const Steps& steps() const { return steps_; }
  [[nodiscard]] const Step& now() const { return steps_.back(); }
  [[nodiscard]] Point ko_point() const { return ko_point(now()); }
  static Point ko_point(const Step& step) { return step.phase == 0 ? step.effect.ko : no_point; }
  /// The stones that took a ko in the encore and may not be taken back at once.
  [[nodiscard]] Points ko_marks() const { return now().phase == 0 ? Points{} : marks_.back(); }
  /// The stones as phase 2 began; before that, as they stand.
  [[nodiscard]] const Sides& settled_stones() const {
    return now().phase == 2 ? settled_ : board_.stones();
  }
  [[nodiscard]] bool button_available() const {
    return rules_.button && now().button_holder == Color::none;
  }

  /// The empty points that are illegal only because of the ko rule. In the encore, some of them may
  /// yet be legal as a pass-for-ko.
  [[nodiscard]] Points ko_bans() const {
    return ko_bans([&] { return board_.suicides(now().to_move); });
  }

  [[nodiscard]] Points legal_points() const {
    const Points suicides = board_.suicides(now().to_move);
    Points legal = (board_.empty() - suicides) | legal_suicides(suicides);
    legal -= ko_bans([&] { return suicides; });
    return now().phase == 0 ? legal : legal | passes_for_ko();
  }

  [[nodiscard]] bool is_legal(Point point) const {
    if (now().phase > 0) return legal_points().has(point);
    if (!board_.empty().has(point) || point == ko_point()) return false;
    const Effect effect = board_.preview(now().to_move, point);
    if (effect.suicide && (!rules_.suicide || effect.removed.is_single())) return false;
    return !has_superko(now()) || !repeats(point, effect);
  }

  /// Marked lone stones in atari, and the points that would capture them as a ko.
  [[nodiscard]] Points passes_for_ko() const {
    Points found;
    const Color player = now().to_move;
    const Points& theirs = board_.stones(opponent(player));
    (ko_marks() & (theirs - theirs.around())).for_each([&](Point stone) {
      const Points liberties = board_.liberties(Points::of(stone));
      if (!liberties.is_single()) return;
      found.add(stone);
      if (board_.preview(player, liberties.first()).ko == stone) found |= liberties;
    });
    return found;
  }

  [[nodiscard]] bool pass_would_end_phase() const { return now().passes >= 1 || is_repeat_pass(); }
  [[nodiscard]] bool pass_would_end_game() const {
    return in_last_phase() && pass_would_end_phase();
  }
  [[nodiscard]] bool pass_would_be_friendly() const {
    return rules_.friendly_pass && rules_.scoring == Scoring::area && now().passes == 1 &&
           !is_repeat_pass();
  }

  /// Takes any move onto an empty point, legal or not.
  void play(Move move, bool prevent_cleanup) {
    Step step = following();
    step.turn = {now().to_move, move};
    step.moves += 1;
    step.recent = now().ending == Ending::none ? std::min(now().recent + 1, 5)
                                               : std::min<int>(now().recent, 1) + 1;
    Points marks = ko_marks();
    if (move.is_pass()) {
      pass(step, marks, prevent_cleanup);
    } else if (step.phase > 0 && passes_for_ko().has(point_of(move))) {
      const Point point = point_of(move);
      step.action = Action::pass_for_ko;
      marks.remove(board_.empty().has(point) ? board_.preview(step.turn.color, point).ko : point);
    } else {
      place(step, marks);
    }
    finish(step, marks);
  }

  /// Gives the move to the other player, as if the board had just been set up.
  void change_turn() {
    Step step = following();
    step.action = Action::change_of_turn;
    restart(step);
    finish(step, {});
  }

  void undo() {
    const Step& step = now();
    if (step.action == Action::stone) {
      const Point point = point_of(step.turn.move);
      board_.take_back(step.turn.color, point, step.effect);
      if (step.first_on_point) ever_[player_of(step.turn.color)].remove(point);
    }
    if (step.phase > 0) marks_.pop_back();
    steps_.pop();
  }

 private:
  [[nodiscard]] bool in_last_phase() const {
    return rules_.scoring == Scoring::area || now().phase == 2;
  }
  [[nodiscard]] bool has_superko(const Step& step) const {
    return rules_.ko != Ko::simple && step.phase == 0;
  }

  [[nodiscard]] std::uint64_t state_of(std::uint64_t stones_key, Color to_move, int phase) const {
    const bool ignores_player = rules_.ko == Ko::positional && phase == 0;
    return ignores_player || to_move == Color::black ? stones_key : ~stones_key;
  }

  [[nodiscard]] Points legal_suicides(const Points& suicides) const {
    return rules_.suicide ? suicides & board_.stones(now().to_move).around() : Points{};
  }

  /// Most positions do without the suicides, which cost more than all the rest.
  template <class Suicides>
  [[nodiscard]] Points ko_bans(Suicides find_suicides) const {
    if (now().phase > 0) return ko_records();
    Points bans;
    if (ko_point() != no_point) bans.add(ko_point());
    if (!has_superko(now())) return bans;
    // A stone that stays on the board can repeat a state only where its colour has stood before.
    const Color player = now().to_move;
    Points suspects = board_.empty() & ever_[player_of(player)];
    if (!now().first_on_point || now().effect.suicide) {
      const Points suicides = find_suicides();
      suspects = (suspects - suicides) | legal_suicides(suicides);
    } else if (suspects.any()) {
      // No earlier state has the stone just played, so only capturing it can lead back to one.
      const Points last = Points::of(point_of(now().turn.move));
      suspects &= board_.liberties(board_.in_atari(opponent(player), last));
    }
    suspects.for_each([&](Point point) {
      if (repeats(point, board_.preview(player, point))) bans.add(point);
    });
    return bans;
  }

  [[nodiscard]] bool repeats(Point point, const Effect& effect) const {
    const std::uint64_t key = board_.key_after(now().to_move, point, effect);
    return steps_.lists(state_of(key, opponent(now().to_move), 0), now().list_start);
  }

  /// The kos that the player has already taken from these stones in this phase of the encore.
  [[nodiscard]] Points ko_records() const {
    Points found;
    for (int i = now().phase_start + 1; i < steps_.size(); ++i) {
      const Step& step = steps_[i];
      if (step.effect.ko != no_point && step.turn.color == now().to_move &&
          steps_[i - 1].stones_key == board_.key()) {
        found.add(point_of(step.turn.move));
      }
    }
    return found;
  }

  [[nodiscard]] bool is_repeat_pass() const {
    return !has_superko(now()) && steps_.find(now().state, now().phase_start, [&](int i) {
      return i + 1 < steps_.size() && steps_[i + 1].action == Action::pass;
    });
  }

  [[nodiscard]] Step following() const {
    Step step = now();
    step.effect = {};
    step.first_on_point = false;
    step.to_move = opponent(step.to_move);
    step.ending = Ending::none;
    step.passes = 0;
    return step;
  }

  void restart(Step& step) const {
    step.list_start = step.phase_start = steps_.size();
    step.passes = step.recent = 0;
  }

  void pass(Step& step, Points& marks, bool prevent_cleanup) {
    if (button_available() || !has_superko(step)) step.list_start = steps_.size();
    if (button_available()) {
      step.action = Action::button;
      step.button_holder = step.turn.color;
      return;
    }
    step.action = Action::pass;
    step.passes = std::min(now().passes + 1, 3);
    if (!pass_would_end_phase()) return;
    if (in_last_phase()) {
      step.ending = pass_would_be_friendly() ? Ending::friendly : Ending::scored;
    } else if (prevent_cleanup) {
      step.ending = Ending::held;
    } else {
      restart(step);
      marks = {};
      if (++step.phase == 2) settled_ = board_.stones();
    }
  }

  void place(Step& step, Points& marks) {
    const Color player = step.turn.color;
    const Point point = point_of(step.turn.move);
    step.action = Action::stone;
    step.effect = board_.preview(player, point);
    board_.place(player, point, step.effect);
    step.first_on_point = !ever_[player_of(player)].has(point);
    ever_[player_of(player)].add(point);
    if (step.phase < 2) step.stone_count += player == Color::black ? 1 : -1;
    if (step.phase == 0) return;
    marks -= step.effect.removed;
    if (step.effect.ko != no_point) marks.add(point);
  }

  void finish(Step& step, const Points& marks) {
    step.stones_key = board_.key();
    step.state = state_of(board_.key(), step.to_move, step.phase);
    if (step.phase > 0) {
      step.state ^= key_of(Color::none, marks);
      marks_.push_back(marks);
    }
    // Any other action has just emptied the list, so only a stone or a pass-for-ko can find this.
    if (!has_superko(step) && steps_.lists(step.state, step.list_start, 2)) {
      step.ending = Ending::no_result;
    }
    steps_.push(step);
  }

  Board board_;
  Rules rules_;
  Sides ever_;  ///< Where each colour has ever stood.
  Sides settled_{};
  Steps steps_;
  std::vector<Points> marks_;  ///< One for each step of the encore.
};

}  // namespace hornbeam::go::detail
