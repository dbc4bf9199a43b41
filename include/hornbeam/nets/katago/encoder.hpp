#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "hornbeam/games/go/sgf.hpp"
#include "hornbeam/nets/katago/features.hpp"
#include "hornbeam/nets/katago/inputs.hpp"
#include "hornbeam/nets/katago/layout.hpp"
#include "hornbeam/nn/encoder.hpp"

namespace hornbeam::katago {

/// Go for self-play and training: KataGo's V7 inputs. The actions are the points, row by row, and
/// then the pass.
struct Encoder {
  using Game = go::Position;

  static Layout layout() { return sized(go::max_size, go::max_size); }
  static Layout layout_of(const Game& position) {
    return sized(position.width(), position.height());
  }

  static void encode(const Game& position, int symmetry, Input input) {
    const detail::View view(position, 0, {});
    const detail::Layout turned(position.width(), position.height(), symmetry);
    thread_local detail::LadderMemo ladders;  // Only a cache, but too large to make for each call.
    detail::write_inputs(view, turned, ladders, input.row());
  }

  static int action(const Game& position, go::Move move, int symmetry) {
    if (move.is_pass()) return position.width() * position.height();
    return detail::Layout(position.width(), position.height(), symmetry).index(move.x, move.y);
  }

  static int point(const Layout& layout, int index, int symmetry) {
    return detail::Layout(layout.width, layout.height, symmetry)
        .index(index % layout.width, index / layout.width);
  }

  static FinalCount count(const Game& position) {
    FinalCount count{.score = -position.white_margin()};
    for (const go::Color owner : position.scoring_map()) {
      count.owners.push_back(owner == go::Color::none ? 0 : owner == go::Color::black ? 1 : -1);
    }
    return count;
  }

  static Estimate estimate(const go::Value& value) {
    return {value.win_minus_loss, value.no_result, value.score_mean};
  }

  static go::Value value(const Estimate& estimate) {
    return {.win_minus_loss = estimate.win_minus_loss,
            .no_result = estimate.draw,
            .score_mean = estimate.extra,
            .score_mean_sq = estimate.extra * estimate.extra,
            .lead = estimate.extra};
  }

  /// An SGF record; or nothing, for an empty 19x19 board.
  static Game start(std::string_view text) {
    if (text.empty()) return {};
    return go::parse_sgf(text).games.front().position({.play = {}});
  }

  static std::string start_text(const go::Setup& setup) {
    std::string text = go::to_sgf(Game(setup));
    std::erase(text, '\n');
    return text;
  }

 private:
  static Layout sized(int width, int height) {
    return {.game = "go",
            .width = width,
            .height = height,
            .planes = detail::plane_count,
            .actions = width * height + 1,
            .globals = detail::global_count,
            .symmetries = 8};
  }
};

}  // namespace hornbeam::katago
