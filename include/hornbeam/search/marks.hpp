#pragma once

#include <array>
#include <cstddef>
#include <string_view>

/// How bad a move is, by what it loses against the best one.
namespace hornbeam {

enum class Mark { none, inaccuracy, mistake, blunder };

/// "inaccuracy", "mistake", "blunder" or nothing.
constexpr std::string_view mark_name(Mark mark) {
  return std::array{"", "inaccuracy", "mistake", "blunder"}[static_cast<std::size_t>(mark)];
}

/// "?!", "?", "??" or nothing.
constexpr std::string_view mark_sign(Mark mark) {
  return std::array{"", "?!", "?", "??"}[static_cast<std::size_t>(mark)];
}

/// The least loss that earns each mark. The defaults are lichess's, for a win rate from 0 to 1.
struct MarkThresholds {
  float inaccuracy = 0.05f;
  float mistake = 0.10f;
  float blunder = 0.15f;

  [[nodiscard]] constexpr Mark mark_for(float loss) const {
    if (loss >= blunder) return Mark::blunder;
    if (loss >= mistake) return Mark::mistake;
    return loss >= inaccuracy ? Mark::inaccuracy : Mark::none;
  }
};

/// For points of Go. They are three of the steps by which KaTrain colours moves.
inline constexpr MarkThresholds point_thresholds{.inaccuracy = 1.5f, .mistake = 3, .blunder = 6};

}  // namespace hornbeam
