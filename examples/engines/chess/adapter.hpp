#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engines/chess/network.hpp"
#include "engines/chess/options/options.hpp"
#include "engines/chess/picture.hpp"
#include "engines/chess/positions.hpp"
#include "engines/common/adapter.hpp"

namespace hornbeam::chess_engine {

/// Chess, for the subcommands that all games share.
struct Adapter {
  using Game = Position;

  const Options& options;
  mutable tools::ModelInfo loaded{};
  mutable Position root{};  ///< Of the last search, with its true halfmove clock.
  /// Trees of version 1 have that clock, also past the fifty-move count.
  mutable bool fits_first_trees = false;
  mutable std::optional<Tables> tables{};  ///< Opened by the first `load`.
  mutable chess::TableRanking ranking{};   ///< Of the last search's root.
  mutable std::uint64_t earlier_hits = 0;  ///< Those of the tables before that search.

  /// Its evaluators probe the tables.
  [[nodiscard]] tools::Model<Position> load(const tools::Settings& settings) const;
  [[nodiscard]] std::unique_ptr<tools::RawNetwork> raw_network(
      const tools::Settings& settings) const {
    return load_raw_network(options_with(settings));
  }
  void for_each_position(const std::string& argument, const tools::Selection& selection,
                         const tools::PositionSink<Position>& take) const {
    chess_engine::for_each_position(argument, options.chess960, selection, take);
  }
  static std::vector<Position> bench_positions();

  /// After `load`.
  [[nodiscard]] chess::PlayerOptions player_options(const tools::Settings& settings) const;
  [[nodiscard]] ChessSearch make_search(const Position& position,
                                        const tools::Settings& settings) const;
  static PictureOptions<Position> picture_options() { return chess_engine::picture_options(); }
  void rank(const ChessSearch& search, Report<Position>& report) const;
  [[nodiscard]] tools::View view(const ChessSearch& search, const Report<Position>& report,
                                 const tools::ViewOptions& wanted) const;

 private:
  void restrict_by_tables(ChessSearch& search) const;
  [[nodiscard]] Options options_with(const tools::Settings& settings) const {
    Options all = options;
    all.common = settings;
    return all;
  }
};

}  // namespace hornbeam::chess_engine
