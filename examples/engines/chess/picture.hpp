#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/notation.hpp"
#include "hornbeam/search/picture.hpp"

namespace hornbeam::chess_engine {
namespace drawing {

/// Outlines, because fonts differ in their chess figures and some draw the pawn as an emoji.
inline PictureCell piece_cell(chess::Piece piece) {
  constexpr const char* foot = "M26 88v-5q0-6 6-6h36q6 0 6 6v5z";
  constexpr const char* pawn = "M35 77q9-10 9-24h-6q0-6 6-8a12 12 0 1 1 12 0q6 2 6 8h-6q0 14 9 24z";
  constexpr const char* knight =
      "M33 77c0-14 14-18 16-31c-5 5-11 5-15 8l-5 6l-10-5l-1-7l14-20l5-4l1-11l9 8c22 2 28 26 23 56z"
      "M38 37a1.5 1.5 0 1 1 .1 0z";
  constexpr const char* bishop =
      "M36 77l5-12h18l5 12zM41 65c-16-10-9-28 9-42c18 14 25 32 9 42zM50 23a5 5 0 1 1 .1 0z"
      "M60 34l-10 15";
  constexpr const char* rook =
      "M33 77l4-36h26l4 36zM37 41l-8-7v-17h10v7h6v-7h10v7h6v-7h10v17l-8 7z";
  constexpr const char* queen =
      "M31 77l-14-42l18 19l-3-30l13 26l5-31l5 31l13-26l-3 30l18-19l-14 42zM17 35a4 4 0 1 1 .1 0z"
      "M32 24a4 4 0 1 1 .1 0zM50 19a4 4 0 1 1 .1 0zM68 24a4 4 0 1 1 .1 0zM83 35a4 4 0 1 1 .1 0z";
  constexpr const char* king =
      "M32 77c-2-12-15-19-13-31c2-12 20-13 31 0c11-13 29-12 31 0c2 12-11 19-13 31zM50 46v31"
      "M46 42v-15h-8v-8h8v-9h8v9h8v8h-8v15l-4 4z";
  constexpr std::array bodies{pawn, knight, bishop, rook, queen, king};
  return {.shape = std::string(foot) + bodies[static_cast<std::size_t>(piece.type)],
          .color = piece.player == chess::white ? 0xFFFFFFU : 0x3A3A3EU};
}

/// Cells start at a8, and squares at a1. So this also gives a cell's square.
inline int cell_of(chess::Square square) { return square ^ 56; }

/// The game's own history has the last move, even at the root.
inline PictureBoard board(const chess::Position& position, std::optional<chess::Move> /*last*/) {
  const chess::Move last = position.move_count() > 0 ? position.moves().back() : chess::Move{};
  const chess::Square to = last.destination();
  PictureBoard board{.width = 8,
                     .style = PictureBoard::Style::checkered,
                     .columns = {"a", "b", "c", "d", "e", "f", "g", "h"},
                     .rows = {"8", "7", "6", "5", "4", "3", "2", "1"},
                     .text = chess::to_fen(position)};
  for (int cell = 0; cell < 64; ++cell) {
    const chess::Square square = cell_of(cell);
    const std::optional<chess::Piece> piece = position.piece_at(square);
    board.cells.push_back(piece ? piece_cell(*piece) : PictureCell{});
    board.cells.back().marked = last != chess::Move{} && (square == last.from() || square == to);
  }
  return board;
}

/// Such as "12." or "12...".
inline std::string move_number(const chess::Position& position) {
  return std::to_string(position.move_number()) +
         (position.to_move() == chess::white ? "." : "...");
}

/// Such as "12...Nf6".
inline std::string label(const chess::Position& position, chess::Move move) {
  return move_number(position) + chess::to_san(position, move);
}

/// A draw counts half.
inline float winrate(const Wdl& value) {
  return std::clamp((1 + value.win_minus_loss) / 2, 0.0f, 1.0f);
}

}  // namespace drawing

/// Numbered SAN, win rates and a board seen from White's side.
inline PictureOptions<chess::Position> picture_options() {
  return {.label = drawing::label, .board = drawing::board, .winrate = drawing::winrate};
}

}  // namespace hornbeam::chess_engine
