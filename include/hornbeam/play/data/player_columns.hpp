#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/io/safetensors.hpp"
#include "hornbeam/play/data/record.hpp"

namespace hornbeam::detail {

/// The tensors that version 3 adds to a chunk, for chance and for a number for each player.
class PlayerColumns {
 public:
  static bool are_needed(std::span<const GameRecord> games) {
    return std::ranges::any_of(games, [](const GameRecord& game) {
      return game.by_player != PlayerRecord{} || std::ranges::any_of(game.moves, is_outcome);
    });
  }

  /// There is at least one game, and all have as many players.
  static void write(std::span<const GameRecord> games, Safetensors& file) {
    PlayerColumns all;
    for (const GameRecord& game : games) all.add(game);
    const std::uint64_t players = games.front().by_player.players();
    file.metadata["players"] = std::to_string(players);
    file.put("move.kind", all.kind_);
    file.put("game.discount", all.discount_);
    if (players == 0) return;
    file.put("game.outcome", all.outcome_, {players});
    file.put("move.player_values", all.values_, {players});
    file.put("move.rewards", all.rewards_, {players});
  }

  /// Completes the games that the other tensors gave.
  static void read(const Safetensors& file, std::span<GameRecord> games) {
    const std::uint64_t players = file.number("players");
    if (players > max_players) throw Error("has values for more than six players");
    std::size_t moves = 0;
    for (const GameRecord& game : games) moves += game.moves.size();
    PlayerColumns all;
    all.kind_ = column<std::uint8_t>(file, "move.kind", moves);
    all.discount_ = column<float>(file, "game.discount", games.size());
    if (players > 0) {
      all.outcome_ = column<float>(file, "game.outcome", games.size() * players);
      all.values_ = column<float>(file, "move.player_values", moves * players);
      all.rewards_ = column<float>(file, "move.rewards", moves * players);
    }
    all.deal(games, players);
  }

 private:
  template <class T>
  static std::vector<T> column(const Safetensors& file, const std::string& name, std::size_t size) {
    std::vector<T> numbers = file.get<T>(name);
    if (numbers.size() == size) return numbers;
    throw Error("has " + std::to_string(numbers.size()) + " numbers in `" + name + "`, not " +
                std::to_string(size));
  }

  void add(const GameRecord& game) {
    const auto& [outcome, values, rewards, discount] = game.by_player;
    for (const MoveRecord& move : game.moves) kind_.push_back(static_cast<std::uint8_t>(move.kind));
    discount_.push_back(discount);
    outcome_.insert(outcome_.end(), outcome.begin(), outcome.end());
    values_.insert(values_.end(), values.begin(), values.end());
    rewards_.insert(rewards_.end(), rewards.begin(), rewards.end());
  }

  void deal(std::span<GameRecord> games, std::size_t players) const {
    const auto rows = [players](const std::vector<float>& all, std::size_t first,
                                std::size_t count) {
      return std::vector<float>(all.data() + first * players,
                                all.data() + (first + count) * players);
    };
    std::size_t ply = 0;
    for (std::size_t i = 0; i < games.size(); ++i) {
      const std::size_t moves = games[i].moves.size();
      games[i].by_player = {rows(outcome_, i, 1), rows(values_, ply, moves),
                            rows(rewards_, ply, moves), discount_[i]};
      for (MoveRecord& move : games[i].moves) move.kind = static_cast<MoveKind>(kind_[ply++]);
    }
  }

  std::vector<std::uint8_t> kind_;
  std::vector<float> discount_;
  std::vector<float> outcome_;
  std::vector<float> values_;
  std::vector<float> rewards_;
};

}  // namespace hornbeam::detail
