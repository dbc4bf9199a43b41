#pragma once

#include <algorithm>
#include <array>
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
#include "hornbeam/play/chess/v6_record.hpp"
#include "hornbeam/play/data/record.hpp"

// Lc0's training records of version 6.
namespace hornbeam::lc0 {

namespace detail {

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

/// A running mean may pass its bounds by rounding, and the rescorer then refuses the whole game.
inline Estimate within_bounds(const Estimate& value) {
  return {std::clamp(value.win_minus_loss, -1.0f, 1.0f), std::clamp(value.draw, 0.0f, 1.0f),
          std::max(value.extra, 0.0f)};
}

inline void write_search(const chess::Position& position, const MoveRecord& move, V6& out) {
  MoveList<chess::Move> legal;
  position.legal_moves(legal);
  out.policy.fill(-1);
  for (const chess::Move each : legal) out.policy[policy_index(position, each)] = 0;
  float sum = 0;
  for (const auto [action, count] : move.policy) sum += count;
  for (const auto [action, count] : move.policy) out.policy[action] += count / sum;
  if (move.policy.empty()) out.policy[move.action] = 1;  // The rescorer checks every record's sum.
  const Estimate root = within_bounds(move.root);
  const Estimate best = within_bounds(move.best);
  out.root_and_best = {root.win_minus_loss, best.win_minus_loss, root.draw,
                       best.draw,           root.extra,          best.extra};
  out.played = within_bounds(move.played);
  out.visits = move.visits;
  out.played_index = static_cast<std::uint16_t>(move.action);
  out.best_index =
      static_cast<std::uint16_t>(std::ranges::max_element(out.policy) - out.policy.begin());
}

inline int flags_of(Finish finish) {
  if (finish == Finish::rules) return 0;
  return V6::adjudicated | (finish == Finish::unfinished ? V6::length_limit : 0);
}

/// From the first position. The estimate of the last search counts that search's own move.
inline float plies_left(const GameRecord& game) {
  const auto plies = static_cast<float>(game.moves.size());
  return game.finish == Finish::rules ? plies : plies - 1 + game.moves.back().best.extra;
}

inline std::vector<PolicyCount> read_policy(const V6& record, Frame frame,
                                            const chess::Position& position,
                                            const MoveList<chess::Move>& legal) {
  if ((record.flags & V6::deleted) != 0) return {};
  std::vector<hornbeam::PolicyWeight> weights;
  for (const chess::Move move : legal) {
    const double visits = record.policy[frame.index_of(move)] * std::max(record.visits - 1.0, 0.5);
    if (!(visits >= 0))
      throw Error("it calls the legal move " + position.move_text(move) + " illegal");
    const bool is_count =
        record.visits > 1 && std::abs(visits - std::round(visits)) < 1e-6 * visits;
    weights.push_back({policy_index(position, move), is_count ? std::round(visits) : visits});
  }
  return hornbeam::policy_counts(weights);
}

/// Plays the record's move, and returns what it says of it.
inline MoveRecord read_search(const V6& record, Frame frame, chess::Position& position) {
  MoveList<chess::Move> legal;
  position.legal_moves(legal);
  const auto* played = std::ranges::find(legal, record.played_index,
                                         [&](chess::Move move) { return frame.index_of(move); });
  if (played == legal.end()) throw Error("its played move is not legal");
  const auto& [root_q, best_q, root_d, best_d, root_m, best_m] = record.root_and_best;
  MoveRecord move{
      policy_index(position, *played), record.visits, {root_q, root_d, root_m},
      {best_q, best_d, best_m},        record.played, read_policy(record, frame, position, legal)};
  position.play(*played);
  return move;
}

/// The moves so far are its opening, so that its positions keep their history.
inline GameRecord game_up_to(const chess::Position& position, float result) {
  GameRecord game{.start = Encoder::start_text(position), .result = result};
  chess::Position earlier = position.start();
  for (const chess::Move move : position.moves()) {
    game.moves.push_back({.action = policy_index(earlier, move)});
    earlier.play(move);
  }
  return game;
}

inline void append_record(const V6& record, chess::Position& position,
                          std::vector<GameRecord>& games) {
  if (record.version != 6)
    throw Error("its version is not 6, but " + std::to_string(record.version));
  const V6Position shown(record);
  const float result = shown.frame.mover == chess::white ? record.result : 0 - record.result;
  if (!(std::abs(result) <= 1)) throw Error("its result is not from -1 to 1");
  const bool follows = !games.empty() && !position.outcome() &&
                       chess::to_fen(position).starts_with(shown.placement());
  if (!follows) position = shown.position();
  // Lc0's rescorer may give the positions before a blunder another result.
  if (!follows || games.back().result != result) games.push_back(game_up_to(position, result));
  GameRecord& game = games.back();
  const MoveRecord& move = game.moves.emplace_back(read_search(record, shown.frame, position));
  for (const Estimate& value : {move.root, move.best, move.played}) {
    if (!hornbeam::detail::is_finite(value)) throw Error("it has a value that is NaN or infinite");
  }
  const bool cut = (record.flags & V6::length_limit) != 0;
  game.finish = position.outcome() ? Finish::rules : cut ? Finish::unfinished : Finish::adjudicated;
  game.number = hornbeam::detail::combine(
      game.number, crc32_z(0, reinterpret_cast<const Bytef*>(&record), sizeof record));
}

}  // namespace detail

/// A record for each move, or nothing if no move has a policy. Those without one are marked, so
/// that Lc0's rescorer follows the game through them and then drops them. Lc0's trainer wants the
/// records gzipped, a game to a file. The network's own values are written as NaN, and its
/// divergence as 0.
inline std::string to_v6(const GameRecord& game) {
  std::string bytes;
  const auto has_policy = [](const MoveRecord& move) { return !move.policy.empty(); };
  if (std::ranges::none_of(game.moves, has_policy)) return bytes;
  const float plies = detail::plies_left(game);
  float ply = 0;
  replay(Encoder{}, game,
         [&](const chess::Position& position, chess::Move, const MoveRecord& move) {
           detail::V6 record{.plies_left = std::max(plies - ply++, 0.0f)};
           detail::write_position(position, record);
           detail::write_search(position, move, record);
           record.flags = static_cast<std::uint8_t>(detail::flags_of(game.finish) |
                                                    (has_policy(move) ? 0 : detail::V6::deleted));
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
