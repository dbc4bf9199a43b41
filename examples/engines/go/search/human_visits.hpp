#pragma once

#include <cstdint>
#include <vector>

#include "engines/go/options/options.hpp"

namespace hornbeam::go_engine {

/// Spends a share of a search on the root's moves that people are likely to play. The search runs
/// in slices, by turns with the network's priors and with the human ones. Weightless visits are
/// counted apart, so that they tell a move's value and do not make it the choice.
class HumanVisits {
 public:
  using Search = go::Player::Search;

  HumanVisits() = default;
  explicit HumanVisits(const HumanSearch& options);

  [[nodiscard]] float share() const { return share_; }
  [[nodiscard]] bool in_human_slice() const { return is_human_; }

  /// Ends a slice, and returns the root's visits at which the next one ends. The slices double, so
  /// that a search which is stopped has had its share.
  std::uint64_t next_slice(const Search& search, std::uint64_t limit);
  /// Ends a slice and begins a human one, for callers that divide a search themselves.
  void begin_human_slice(const Search& search);

  /// Of a move that has had `visits` in all.
  [[nodiscard]] std::uint64_t weightless(const go::Position& root, go::Move move,
                                         std::uint64_t visits) const;
  /// The report without the weightless visits, in the order of those that count. `own` is the
  /// root's evaluation.
  void discount(Report<go::Position>& report, const go::Position& root, const go::Value& own) const;

 private:
  void end_slice(const Search& search);

  float share_ = 0;
  float weightless_part_ = 0;
  bool is_human_ = false;
  std::uint64_t round_end_ = 0;
  std::vector<std::uint64_t> at_start_;  ///< Each move's visits as the slice began, by its index.
  std::vector<std::uint64_t> earlier_;   ///< Its visits in the human slices before.
};

}  // namespace hornbeam::go_engine
