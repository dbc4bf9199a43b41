#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/nets/lc0/planes.hpp"
#include "hornbeam/nn/encoder.hpp"

namespace hornbeam::lc0 {

/// Chess for self-play and training: Lc0's first input format and its policy. Symmetry 1 exchanges
/// the wings, once nobody can castle.
struct Encoder {
  using Game = chess::Position;

  static Layout layout() {
    return {.game = "chess",
            .width = 8,
            .height = 8,
            .planes = detail::input_planes,
            .actions = detail::policy_size,
            .symmetries = 2};
  }

  static void encode(const Game& position, int symmetry, Input input) {
    const detail::Planes planes = input.row().bits.first<detail::input_planes>();
    input.row().scales[detail::clock_plane] =
        detail::encode(position, {}, HistoryFill::fen_only, planes).clock;
    if (frame(position, symmetry).transform == 0) return;
    for (chess::Bitboard& plane : planes) plane = detail::flipped(plane);
  }

  static int action(const Game& position, chess::Move move, int symmetry) {
    return frame(position, symmetry).index_of(move);
  }

  /// Nothing for the usual start; or a FEN, which "chess960 " may precede.
  static Game start(std::string_view text) {
    if (text.empty()) return {};
    const bool chess960 = text.starts_with(variant);
    return chess::parse_fen(text.substr(chess960 ? variant.size() : 0), {chess960});
  }

  /// The text for the position that a game began with.
  static std::string start_text(const Game& game) {
    const std::string fen = chess::to_fen(game.start());
    if (game.chess960()) return std::string(variant) + fen;
    return fen == chess::start_fen ? "" : fen;
  }

 private:
  static constexpr std::string_view variant = "chess960 ";

  static detail::Frame frame(const Game& position, int symmetry) {
    const bool flips =
        symmetry == 1 && chess::detail::boards_of(position).back().castling_rooks == 0;
    return {position.to_move(), flips ? detail::Frame::flip : 0};
  }
};

/// What a network of Lc0's is given for one position, for running it in some other way.
struct Features {
  std::array<chess::Bitboard, detail::input_planes> masks{};  ///< As the mover sees the board.
  std::array<float, detail::input_planes> values{};           ///< Of each plane's set bits.
  /// How a canonical format has turned the board, in Lc0's numbering.
  int transform = 0;
  std::vector<int> policy_indices{};  ///< Of the legal moves, in their order.
};

/// Throws unless `input_format` is one of Lc0's: 1 to 5, 132 or 133.
inline Features features(const chess::Position& position, std::uint64_t input_format = 1,
                         HistoryFill fill = HistoryFill::fen_only) {
  Features found;
  const auto [frame, clock] =
      detail::encode(position, detail::input_format(input_format), fill, found.masks);
  found.values.fill(1);
  found.values[detail::clock_plane] = clock;
  found.transform = frame.transform;
  MoveList<chess::Move> moves;
  position.legal_moves(moves);
  for (const chess::Move move : moves) found.policy_indices.push_back(frame.index_of(move));
  return found;
}

/// For each place in the policy, the squares that its move is from and to, as the mover sees them.
inline std::vector<std::pair<chess::Square, chess::Square>> policy_squares() {
  std::vector<std::pair<chess::Square, chess::Square>> squares;
  for (const auto& move : detail::policy_moves()) squares.emplace_back(move.from, move.to);
  return squares;
}

}  // namespace hornbeam::lc0
