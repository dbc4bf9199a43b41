#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "hornbeam/core/leaf.hpp"
#include "hornbeam/io/gzip.hpp"
#include "hornbeam/nets/lc0/encoder.hpp"
#include "hornbeam/play/record.hpp"

// Lc0's training records of version 6.
namespace hornbeam::lc0 {

namespace detail {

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
  static constexpr int deleted = 64;

  [[nodiscard]] Bitboard mask(std::size_t plane) const {
    return flipped(Bitboard{masks[2 * plane + 1]} << 32 | masks[2 * plane]);
  }
  void set_mask(std::size_t plane, Bitboard squares) {
    masks[2 * plane] = static_cast<std::uint32_t>(flipped(squares));
    masks[2 * plane + 1] = static_cast<std::uint32_t>(flipped(squares) >> 32);
  }
};

static_assert(sizeof(V6) == 8356);

inline void write_position(const chess::Position& position, V6& out) {
  out.input_format = position.chess960() ? 2 : 1;
  std::array<Bitboard, input_planes> planes{};
  encode(position, input_format(out.input_format), HistoryFill::fen_only, planes);
  for (std::size_t plane = 0; plane < castling_plane; ++plane) out.set_mask(plane, planes[plane]);
  for (std::size_t i = 0; i < 4; ++i) {
    const Bitboard rooks = planes[castling_plane + i % 2] >> (i < 2 ? 0 : 56);
    out.castling[i] = position.chess960() ? rooks & 0xFF : planes[castling_plane + i] & 1;
  }
  out.side_or_en_passant = static_cast<std::uint8_t>(position.to_move());
  out.clock = static_cast<std::uint8_t>(std::min(position.halfmove_clock(), 255));
}

inline void write_search(const chess::Position& position, const MoveRecord& move, V6& out) {
  MoveList<chess::Move> legal;
  position.legal_moves(legal);
  out.policy.fill(-1);
  for (const chess::Move each : legal) out.policy[policy_index(position, each)] = 0;
  float sum = 0;
  for (const auto [action, count] : move.policy) sum += count;
  for (const auto [action, count] : move.policy) out.policy[action] += count / sum;
  out.root_and_best = {move.root.win_minus_loss, move.best.win_minus_loss, move.root.draw,
                       move.best.draw,           move.root.extra,          move.best.extra};
  out.played = move.played;
  out.visits = move.visits;
  out.played_index = static_cast<std::uint16_t>(move.action);
  out.best_index =
      static_cast<std::uint16_t>(std::ranges::max_element(out.policy) - out.policy.begin());
}

/// One record's position, and how its moves are numbered.
class V6Position {
 public:
  explicit V6Position(const V6& record)
      : record_(record), format_(input_format(record.input_format)) {
    frame.mover = (format_.canonical ? record.flags >> 7 : record.side_or_en_passant) & 1;
    frame.transform = format_.canonical ? record.flags & 7 : 0;
  }

  Frame frame;

  [[nodiscard]] std::string placement() const {
    std::string text;
    for (int rank = 7; rank >= 0; --rank) {
      for (Square square = 8 * rank; square < 8 * rank + 8; ++square) {
        const char letter = letter_at(square);
        const bool goes_on = letter == '1' && !text.empty() && std::isdigit(text.back()) != 0;
        goes_on ? void(++text.back()) : text.push_back(letter);
      }
      if (rank > 0) text += '/';
    }
    return text + (frame.mover == chess::white ? " w " : " b ");
  }

  [[nodiscard]] chess::Position position() const {
    const std::string rest = castling() + ' ' + en_passant() + ' ' + std::to_string(record_.clock);
    // Only then do K and Q name the outermost rooks wherever they stand.
    const chess::Position lenient = chess::parse_fen(placement() + rest + " 1", {true});
    return chess::parse_fen(chess::to_fen(lenient));
  }

 private:
  [[nodiscard]] bool has(std::size_t plane, Square square) const {
    return (record_.mask(plane) >> frame.turn(square) & 1) != 0;
  }

  [[nodiscard]] char letter_at(Square square) const {
    for (std::size_t plane = 0; plane < 12; ++plane) {
      if (has(plane, square)) return "PNBRQKpnbrqk"[(plane + 6 * frame.mover) % 12];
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
    return text.empty() ? "-" : text;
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

/// Plays the record's move, and returns what it says of it.
inline MoveRecord read_search(const V6& record, Frame frame, chess::Position& position) {
  MoveList<chess::Move> legal;
  position.legal_moves(legal);
  const auto* played = std::ranges::find(legal, record.played_index,
                                         [&](chess::Move move) { return frame.index_of(move); });
  if (played == legal.end()) throw Error("its played move is not legal");
  std::vector<hornbeam::detail::PolicyWeight> weights;
  for (const chess::Move move : legal) {
    const double visits = record.policy[frame.index_of(move)] * std::max(record.visits - 1.0, 0.5);
    if (!(visits >= 0))
      throw Error("it calls the legal move " + position.move_text(move) + " illegal");
    const bool is_count =
        record.visits > 1 && std::abs(visits - std::round(visits)) < 1e-6 * visits;
    weights.push_back({policy_index(position, move), is_count ? std::round(visits) : visits});
  }
  const auto& [root_q, best_q, root_d, best_d, root_m, best_m] = record.root_and_best;
  MoveRecord move{
      policy_index(position, *played), record.visits, {root_q, root_d, root_m},
      {best_q, best_d, best_m},        record.played, hornbeam::detail::to_counts(weights)};
  position.play(*played);
  return move;
}

inline void append_record(const V6& record, chess::Position& position,
                          std::vector<GameRecord>& games) {
  if (record.version != 6)
    throw Error("its version is not 6, but " + std::to_string(record.version));
  const V6Position shown(record);
  const float result = shown.frame.mover == chess::white ? record.result : 0 - record.result;
  if (!(std::abs(result) <= 1)) throw Error("its result is not from -1 to 1");
  // Lc0's rescorer may give the positions before a blunder another result.
  if (games.empty() || position.outcome() || games.back().result != result ||
      !chess::to_fen(position).starts_with(shown.placement())) {
    position = shown.position();
    games.push_back({.start = Encoder::start_text(position), .result = result});
  }
  GameRecord& game = games.back();
  MoveRecord& move = game.moves.emplace_back(read_search(record, shown.frame, position));
  if ((record.flags & V6::deleted) != 0) move.policy.clear();
  for (const Estimate& value : {move.root, move.best, move.played}) {
    if (!hornbeam::detail::is_finite(value)) throw Error("it has a value that is NaN or infinite");
  }
  const bool cut = (record.flags & V6::length_limit) != 0;
  game.finish = position.outcome() ? Finish::rules : cut ? Finish::unfinished : Finish::adjudicated;
  game.number = hornbeam::detail::combine(
      game.number, crc32_z(0, reinterpret_cast<const Bytef*>(&record), sizeof record));
}

}  // namespace detail

/// A record for each position of the game that has a policy. Lc0's trainer wants them gzipped, a
/// game to a file. The network's own values are written as NaN, and its divergence as 0.
inline std::string to_v6(const GameRecord& game) {
  std::string bytes;
  const bool ended = game.finish == Finish::rules || game.moves.empty();
  float left = static_cast<float>(game.moves.size()) + (ended ? 0 : game.moves.back().best.extra);
  replay(Encoder{}, game,
         [&](const chess::Position& position, chess::Move, const MoveRecord& move) {
           detail::V6 record{.plies_left = left--};
           if (move.policy.empty()) return;
           detail::write_position(position, record);
           detail::write_search(position, move, record);
           record.flags = ended                               ? 0
                          : game.finish == Finish::unfinished ? detail::V6::length_limit
                                                              : detail::V6::adjudicated;
           record.result = position.to_move() == chess::white ? game.result : 0 - game.result;
           record.result_draw = game.result == 0 ? 1 : 0;
           bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
         });
  return bytes;
}

/// Reads a file of V6 records in any input format, gzipped or not. Where a record does not follow
/// from the one before, a new game begins. A game's number is a hash of its records.
inline std::vector<GameRecord> read_v6(const std::filesystem::path& path) {
  hornbeam::detail::ByteReader file(path, 1024);
  std::vector<GameRecord> games;
  chess::Position position;
  for (std::size_t number = 1; !file.at_end(); ++number) {
    detail::V6 record;
    if (number == 1 && !file.peek(4).starts_with(std::string_view("\6\0\0\0", 4))) {
      file.fail("does not hold Lc0's training records of version 6");
    }
    file.read(&record, sizeof record);
    try {
      detail::append_record(record, position, games);
    } catch (const Error& error) {
      file.fail("record " + std::to_string(number) + ": " + error.what());
    }
  }
  return games;
}

}  // namespace hornbeam::lc0
