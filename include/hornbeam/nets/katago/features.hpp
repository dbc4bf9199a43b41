#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "hornbeam/games/go/position.hpp"
#include "hornbeam/nets/katago/ladder_memo.hpp"
#include "hornbeam/nets/katago/model.hpp"
#include "hornbeam/nets/katago/options.hpp"

namespace hornbeam::katago::detail {

using Planes = std::array<Points, plane_count>;
using Globals = std::array<float, global_count>;

/// A position as a network sees it: KataGo's V7 inputs. Making one is cheap, and so is its key;
/// ladders are read only for the planes.
class View {
 public:
  /// `depth` is the number of moves from the root of the search.
  View(const go::Position& position, std::size_t depth, const EvaluatorOptions& options,
       bool pass_alive_as_if_suicide = false)
      : position_(position),
        referee_(go::detail::Inside::of(position)),
        player_(position.color_to_move()),
        as_if_suicide_(pass_alive_as_if_suicide) {
    const float komi = own_komi(options.draw_value);
    const bool hidden = hides_ending(depth, options, komi);
    if (!hidden && !options.ignore_all_history)
      shown_ = std::min<int>(referee_.now().recent, position.play_has_stopped() ? 1 : 5);
    if (options.ignore_pre_root_history)
      shown_ = static_cast<int>(std::min<std::size_t>(shown_, depth));
    for (int ago = 0; ago < shown_; ++ago) globals_[ago] = step(ago).turn.move.is_pass();
    describe_rules();
    describe_komi(komi);
    globals_[14] = !hidden && referee_.pass_would_end_phase();
    if (const float advantage = options.playout_doubling_advantage; advantage != 0) {
      globals_[15] = 1;
      globals_[16] = (player_ == options.advantaged ? advantage : -advantage) / 2;
    }
  }

  [[nodiscard]] const Globals& globals() const { return globals_; }

  [[nodiscard]] Planes planes(LadderMemo& memo) const {
    const Board& board = referee_.board();
    Planes planes;
    const auto set_pair = [&](int first, const go::detail::Sides& sides) {
      planes[first] = sides[player_of(player_)];
      planes[first + 1] = sides[player_of(opponent(player_))];
    };
    planes[0] = board.all();
    set_pair(1, board.stones());
    const Chains& chains = memo.read(board, referee_.ko_point());
    std::ranges::copy(chains.by_liberties, planes.begin() + 3);
    planes[6] = referee_.ko_bans();
    planes[7] = referee_.ko_marks();
    for (int ago = 0; ago < shown_; ++ago) {
      const go::Move move = step(ago).turn.move;
      if (!move.is_pass()) planes[9 + ago].add(go::detail::point_of(move));
    }
    planes[14] = chains.laddered;
    planes[17] = chains.ladder_starts[player_of(opponent(player_))];
    add_earlier_ladders(planes, memo);
    if (counts_area()) set_pair(18, scoring_map().owned);
    if (position_.phase() == 2) set_pair(20, referee_.settled_stones());
    return planes;
  }

  /// Equal only for equal planes and globals.
  [[nodiscard]] std::uint64_t key() const {
    const Points bans = referee_.ko_bans();
    std::uint64_t key =
        combine(go::detail::key_of(Color::none, bans),
                (position_.width() * 32 + position_.height()) * 2 + player_of(player_));
    for (int ago = 0; ago <= std::min(shown_, 2); ++ago) {
      key = combine(key ^ step(ago).stones_key, go::detail::Referee::ko_point(step(ago)));
    }
    for (int ago = 0; ago < shown_; ++ago) {
      key = combine(key, std::bit_cast<std::uint16_t>(step(ago).turn.move));
    }
    for (const float value : globals_) key = combined_hash(key, value);
    if (position_.phase() == 0) return key;
    const go::detail::Sides& settled = referee_.settled_stones();
    return combine(key, go::detail::key_of(Color::none, referee_.ko_marks()) ^
                            go::detail::key_of(Color::black, settled[0]) ^
                            go::detail::key_of(Color::white, settled[1]));
  }

 private:
  [[nodiscard]] const go::detail::Step& step(int ago) const {
    return referee_.steps()[referee_.steps().size() - 1 - ago];
  }

  [[nodiscard]] bool counts_area() const {
    return position_.rules().scoring == go::Scoring::area || position_.phase() == 2;
  }

  [[nodiscard]] go::detail::ScoringMap scoring_map() const {
    go::Rules rules = position_.rules();
    rules.suicide |= as_if_suicide_;
    return go::detail::scoring_map(referee_.board(), rules, referee_.settled_stones());
  }

  [[nodiscard]] float own_komi(float draw_value) const {
    const bool is_whole = std::floor(position_.komi()) == position_.komi();
    const float for_draws = is_whole != position_.rules().button ? draw_value - 0.5f : 0;
    const float komi = position_.effective_komi() + for_draws;
    return player_ == Color::white ? komi : -komi;
  }

  /// The networks learned that a game-ending pass counts the board as it stands, dead stones and
  /// all. Where that is not what would happen, they are not told that the end is near.
  [[nodiscard]] bool hides_ending(std::size_t depth, const EvaluatorOptions& options,
                                  float komi) const {
    if (!referee_.pass_would_end_game()) return false;
    if (referee_.pass_would_be_friendly() || (options.conservative_pass && depth == 0)) return true;
    if (!options.passing_hacks) return false;
    const int white_lead = scoring_map().white_lead();
    return (player_ == Color::white ? white_lead : -white_lead) + komi <= 0;
  }

  void describe_rules() {
    const go::Rules& rules = position_.rules();
    globals_[6] = rules.ko != go::Ko::simple;
    globals_[7] = rules.ko == go::Ko::simple ? 0 : rules.ko == go::Ko::positional ? 0.5f : -0.5f;
    globals_[8] = rules.suicide;
    globals_[9] = rules.scoring == go::Scoring::territory;
    globals_[10] = rules.tax != go::Tax::none;
    globals_[11] = rules.tax == go::Tax::all;
    globals_[12] = position_.phase() >= 1;
    globals_[13] = position_.phase() == 2;
    globals_[17] = referee_.button_available();
  }

  void describe_komi(float komi) {
    const int points = position_.width() * position_.height();
    komi = std::clamp(komi, -20.0f - points, 20.0f + points);
    globals_[5] = komi / 20;
    if (!counts_area()) return;
    // Area scores move in steps of two, so it matters where komi lies between two drawing values.
    const float offset = komi - points % 2;
    const float phase = offset - 2 * std::floor(offset / 2);
    globals_[18] = phase < 0.5f ? phase : phase < 1.5f ? 1 - phase : phase - 2;
  }

  void add_earlier_ladders(Planes& planes, LadderMemo& memo) const {
    Board board = referee_.board();
    for (int ago = 1; ago <= 2; ++ago) {
      planes[14 + ago] = planes[13 + ago];
      if (ago > shown_) continue;
      if (const go::detail::Step& undone = step(ago - 1);
          undone.action == go::detail::Action::stone) {
        board.take_back(undone.turn.color, go::detail::point_of(undone.turn.move), undone.effect);
      }
      planes[14 + ago] = memo.laddered(board, go::detail::Referee::ko_point(step(ago)));
    }
  }

  const go::Position& position_;
  const go::detail::Referee& referee_;
  Color player_;
  bool as_if_suicide_;
  int shown_ = 0;  ///< How many of the last moves the network sees.
  Globals globals_{};
};

}  // namespace hornbeam::katago::detail
