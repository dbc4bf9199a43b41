#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/play/data/chunk.hpp"

namespace hornbeam {
namespace detail {

/// The same on every platform, which `std::hash` is not.
class StableHash {
 public:
  template <class... Numbers>
  StableHash& add(Numbers... numbers) {
    ((value_ = combine(value_, std::bit_cast<std::uint64_t>(static_cast<double>(numbers)))), ...);
    return *this;
  }

  StableHash& add_text(std::string_view text) {
    for (const char letter : text) add(static_cast<unsigned char>(letter));
    return add(text.size());
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

/// Where a game's random numbers come from.
inline std::uint64_t game_seed(std::uint64_t seed, std::uint64_t number) {
  return combine(mix(seed), number);
}

/// Equal for chunks whose games are numbered in one series.
inline std::uint64_t series_of(const Origin& origin) {
  return combine(mix(origin.seed), origin.run);
}

inline std::uint64_t content_hash(const GameRecord& game) {
  StableHash hash;
  hash.add_text(game.start).add(game.result, static_cast<int>(game.finish));
  for (const MoveRecord& move : game.moves) {
    hash.add(move.action, move.visits, move.policy.size());
    for (const auto& [value, draw, extra] : {move.root, move.best, move.played}) {
      hash.add(value, draw, extra);
    }
    for (const auto [action, count] : move.policy) hash.add(action, count);
    if (is_outcome(move)) hash.add(static_cast<int>(move.kind));
  }
  const auto& [outcome, values, rewards, discount] = game.by_player;
  for (const std::vector<float>* numbers : {&outcome, &values, &rewards}) {
    for (const float number : *numbers) hash.add(number);
  }
  if (discount != 1) hash.add(discount);
  return hash.value();
}

}  // namespace detail

/// Games with one id are copies of each other, and count once. The content is part of it because no
/// hash of a run's settings can cover its callbacks, such as the one that gives the openings.
inline std::uint64_t game_id(const Origin& origin, const GameRecord& game) {
  const std::uint64_t id = detail::combine(detail::series_of(origin), game.number);
  return origin.unique_numbers ? id : detail::combine(id, detail::content_hash(game));
}

}  // namespace hornbeam
