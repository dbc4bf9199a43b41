#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "hornbeam/nets/lc0/encoder.hpp"

// One of Lc0's training records of version 6, and the position that it shows.
namespace hornbeam::lc0::detail {

struct V6 {
  std::uint32_t version = 6;
  std::uint32_t input_format = 1;
  std::array<float, policy_size> policy{};
  std::array<std::uint32_t, 2 * castling_plane> masks{};  ///< In halves, so that nothing is padded.
  std::array<std::uint8_t, 4> castling{};
  std::uint8_t side_or_en_passant = 0;
  std::uint8_t clock = 0;
  std::uint8_t flags = 0;
  std::uint8_t unused = 0;
  std::array<float, 6> root_and_best{};  ///< Their Q, their D and their M.
  float plies_left = 0;
  float result = 0;
  float result_draw = 0;
  Estimate played{};
  Estimate network{NAN, NAN, NAN};
  std::uint32_t visits = 0;
  std::uint16_t played_index = 0;
  std::uint16_t best_index = 0;
  float divergence = 0;
  float reserved = 0;

  static constexpr int length_limit = 16;
  static constexpr int adjudicated = 32;
  static constexpr int deleted = 64;  ///< It only carries the game on to the next record.

  [[nodiscard]] Bitboard mask(std::size_t plane) const {
    return flipped(Bitboard{masks[2 * plane + 1]} << 32 | masks[2 * plane]);
  }
  void set_mask(std::size_t plane, Bitboard squares) {
    masks[2 * plane] = static_cast<std::uint32_t>(flipped(squares));
    masks[2 * plane + 1] = static_cast<std::uint32_t>(flipped(squares) >> 32);
  }
};

static_assert(sizeof(V6) == 8356);

/// One record's position, and how its moves are numbered.
class V6Position {
 public:
  explicit V6Position(const V6& record)
      : record_(record), format_(input_format(record.input_format)) {
    frame.mover = (format_.canonical ? record.flags >> 7 : record.side_or_en_passant) & 1;
    frame.transform = format_.canonical ? record.flags & 7 : 0;
  }

  Frame frame;

  /// The start of a FEN: the board and the side to move, so many plies ago.
  [[nodiscard]] std::string placement(int ago = 0) const {
    std::string text;
    for (int rank = 7; rank >= 0; --rank) {
      for (Square square = 8 * rank; square < 8 * rank + 8; ++square) {
        const char letter = letter_at(square, ago);
        const bool goes_on = letter == '1' && !text.empty() && std::isdigit(text.back()) != 0;
        goes_on ? void(++text.back()) : text.push_back(letter);
      }
      if (rank > 0) text += '/';
    }
    return text + ((frame.mover ^ ago % 2) == chess::white ? " w " : " b ");
  }

  /// With as many of the moves before it as the record's history planes show.
  [[nodiscard]] chess::Position position() const {
    chess::Position now = parse(placement(), castling(), en_passant(), record_.clock);
    // A FEN with an en-passant square tells of the last move by itself.
    const int least = chess::detail::boards_of(now).back().en_passant != 0 ? 2 : 1;
    for (int plies = plies_shown(); plies >= least; --plies) {
      // The record has no earlier rights, and one of the moves may be castling.
      for (const char* lost : {"", "K", "k", "Kk", "Q", "q", "Kq", "Qk", "Qq"}) {
        const std::optional<chess::Position> replayed = replay_history(plies, lost);
        if (replayed && unnumbered(*replayed) == unnumbered(now)) return *replayed;
      }
    }
    return now;
  }

 private:
  static chess::Position parse(const std::string& placement, const std::string& rights,
                               const std::string& en_passant, int clock) {
    const std::string fen = placement + (rights.empty() ? "-" : rights) + ' ' + en_passant + ' ' +
                            std::to_string(clock) + " 1";
    // Only then do K and Q name the outermost rooks wherever they stand.
    const chess::Position lenient = chess::parse_fen(fen, {true});
    return chess::parse_fen(chess::to_fen(lenient));
  }

  static std::string unnumbered(const chess::Position& position) {
    const std::string fen = chess::to_fen(position);
    return fen.substr(0, fen.rfind(' '));
  }

  /// Beyond the history, a slot is empty or repeats the one before.
  [[nodiscard]] int plies_shown() const {
    const auto board = [&](int ago) {
      std::array<Bitboard, 12> pieces{};
      for (std::size_t i = 0; i < 12; ++i) pieces[i] = record_.mask(planes_per_slot * ago + i);
      return pieces;
    };
    int ago = 1;
    while (ago < history_slots && board(ago) != board(ago - 1) &&
           board(ago) != std::array<Bitboard, 12>{}) {
      ++ago;
    }
    return ago - 1;
  }

  /// Empty if no legal moves lead from board to board.
  [[nodiscard]] std::optional<chess::Position> replay_history(int plies,
                                                              const char* lost_rights) const try {
    chess::Position position =
        parse(placement(plies), castling() + lost_rights, "-", std::max(record_.clock - plies, 0));
    for (int ago = plies - 1; ago >= 0; --ago) {
      MoveList<chess::Move> legal;
      position.legal_moves(legal);
      const auto* move = std::ranges::find_if(legal, [&, next = placement(ago)](chess::Move each) {
        chess::Position after = position;
        after.play(each);
        return chess::to_fen(after).starts_with(next);
      });
      if (move == legal.end()) return std::nullopt;
      position.play(*move);
    }
    return position;
  } catch (const Error&) {  // The earlier board is not a legal position.
    return std::nullopt;
  }

  [[nodiscard]] bool has(std::size_t plane, Square square) const {
    return (record_.mask(plane) >> frame.turn(square) & 1) != 0;
  }

  [[nodiscard]] char letter_at(Square square, int ago) const {
    for (std::size_t plane = 0; plane < 12; ++plane) {
      if (has(planes_per_slot * ago + plane, square))
        return "PNBRQKpnbrqk"[(plane + 6 * frame.mover) % 12];
    }
    return '1';
  }

  [[nodiscard]] std::string castling() const {
    std::string text;
    for (int i = 0; i < 4; ++i) {
      if (record_.castling[i] == 0) continue;
      const int letter =
          format_.rook_squares ? 'a' + std::countr_zero(record_.castling[i]) : "qk"[i % 2];
      text +=
          static_cast<char>((i / 2 ^ frame.mover) == chess::white ? std::toupper(letter) : letter);
    }
    return text;
  }

  /// The first two formats show it only by the double step in their history.
  [[nodiscard]] std::string en_passant() const {
    constexpr std::size_t their_pawns = 6;
    const int rows = frame.mover == chess::white ? 0 : 56;
    for (int file = 0; file < 8; ++file) {
      const Square from = (48 + file) ^ rows;
      const Square to = (32 + file) ^ rows;
      const bool stepped = has(planes_per_slot + their_pawns, from) && !has(their_pawns, from) &&
                           !has(planes_per_slot + their_pawns, to) && has(their_pawns, to);
      if (format_.canonical ? (record_.side_or_en_passant >> file_of(frame.turn(to)) & 1) != 0
                            : stepped) {
        return chess::detail::square_text((40 + file) ^ rows);
      }
    }
    return "-";
  }

  const V6& record_;
  InputFormat format_;
};

}  // namespace hornbeam::lc0::detail
