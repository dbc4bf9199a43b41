#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "hornbeam/games/go/ownership.hpp"

/// Against mirror Go, in which a player answers each move at the opposite point. A network expects
/// sensible answers, so it never sees the ladders and fights for the centre that punish this.
namespace hornbeam::go {

/// The point opposite through the centre.
inline Move mirrored(Move move, const Position& position) {
  if (move.is_pass()) return move;
  return Move::at(position.width() - 1 - move.x, position.height() - 1 - move.y);
}

/// Whether the opponent of the player to move is mirroring. By KataGo's test, that takes its last
/// move, about half of its recent ones, and seven more than half of all.
inline bool faces_mirror(const Position& position) {
  const std::vector<Turn> turns = position.history();
  double excess = 0;
  double recent = 0;
  bool last = false;
  for (std::size_t i = 1; i < turns.size(); ++i) {
    if (turns[i].color == position.color_to_move()) continue;
    last = turns[i].move == mirrored(turns[i - 1].move, position);
    excess += last ? 0.5 : -0.5;
    recent = 0.75 * recent + (last ? 0.55 : -0.45);
  }
  return last && excess >= 7 && recent >= 0;
}

/// Changes one evaluation in a search whose root `faces_mirror`. It is made while the position is
/// at hand, and applied when the network has answered.
class MirrorBias {
 public:
  MirrorBias() = default;
  MirrorBias(const Position& position, std::size_t depth)
      : width_(position.width()), height_(position.height()), is_ours_(depth % 2 == 0) {
    const auto& steps = detail::Inside::of(position).steps();
    const int last = steps.size() - 1;
    for (int i = last - static_cast<int>(depth) + 2; i <= last; i += 2) {
      if (steps[i].turn.move != mirrored(steps[i - 1].turn.move, position)) return;
    }
    weight_ = 1 / (1 + std::sqrt(static_cast<float>(depth)) / 4);
    if (!is_ours_) answer_ = mirrored(steps[last].turn.move, position);
  }

  /// Tells apart the ways in which one position can be changed.
  [[nodiscard]] float key() const { return is_ours_ ? weight_ : -weight_; }

  /// As long as the line is mirrored, the opponent is expected to go on, and we look at the centre.
  /// In any line, whoever will own the centre is taken to stand better, since only there the mirror
  /// can be broken.
  void apply(std::span<const Move> moves, std::span<float> priors, Value& value,
             std::span<const std::byte> ownership) const {
    if (width_ == 0) return;
    float sum = 0;
    for (std::size_t i = 0; i < moves.size(); ++i) sum += priors[i] += weight_ * bonus(moves[i]);
    for (float& prior : priors) prior /= sum;
    if (ownership.empty() || width_ % 2 == 0 || height_ % 2 == 0) return;
    const float decided = std::max(1 - value.no_result, 1e-6f);
    const float odds = std::atanh(std::clamp(value.win_minus_loss / decided, -0.999f, 0.999f));
    value.win_minus_loss =
        decided * std::tanh(odds + 0.5f * unpack_ownership(ownership[width_ * height_ / 2]));
  }

 private:
  [[nodiscard]] float bonus(Move move) const {
    if (move.is_pass()) return 0;
    if (!is_ours_) return move == answer_ ? 9 : 0;
    // In half points, so that a board without a centre point has four.
    const int distance =
        std::max(std::abs(2 * move.x + 1 - width_), std::abs(2 * move.y + 1 - height_));
    return distance <= 1 ? 0.3f : distance <= 3 ? 0.05f : 0;
  }

  int width_ = 0;
  int height_ = 0;
  bool is_ours_ = false;
  float weight_ = 0;
  Move answer_{};
};

}  // namespace hornbeam::go
