#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/games/go/sgf.hpp"

#include "engines/common/adapter.hpp"
#include "engines/go/picture.hpp"
#include "engines/go/search/findings.hpp"

namespace hornbeam::go_engine {

/// Go for the subcommands that the engines share.
class Adapter {
 public:
  using Game = go::Position;

  explicit Adapter(const Options& options) : options_(options) {}

  [[nodiscard]] tools::Model<Game> load(const tools::Settings& settings) const;
  [[nodiscard]] std::unique_ptr<tools::RawNetwork> raw_network(
      const tools::Settings& settings) const;
  void for_each_position(const std::string& argument, const tools::Selection& selection,
                         const tools::PositionSink<Game>& take) const;
  [[nodiscard]] std::vector<tools::NamedPosition<Game>> read_positions(
      const std::string& argument, std::optional<std::size_t> plies) const;
  [[nodiscard]] std::vector<Game> bench_positions() const;
  /// For the position after so many moves of a record.
  [[nodiscard]] go::ReplayOptions replay_options(std::size_t moves = SIZE_MAX) const {
    return {moves, options_.rules, options_.komi, options_.play};
  }
  /// Before `load`, which fits the batch size to the first board that it is told of.
  void expect_size(int width, int height) const {
    if (!size_) size_ = std::max(width, height);
  }
  /// After `load`.
  [[nodiscard]] go::PlayerOptions player_options(const tools::Settings& settings) const;
  [[nodiscard]] Search make_search(Game position, const tools::Settings& settings) const;
  static PictureOptions<Game> picture_options() { return go_engine::picture_options(); }
  void rank(const Search& search, Report<Game>& report) const;
  [[nodiscard]] tools::View view(const Search& search, const Report<Game>& report,
                                 const tools::ViewOptions& options) const;

  bool analyzes = false;  ///< With ownership and the settings for analysis; not so for `bench`.
  /// Trees of version 1 were searched with the settings for play, and so with the game's history.
  mutable bool fits_first_trees = false;

 private:
  [[nodiscard]] Purpose purpose() const {
    return analyzes && !fits_first_trees ? Purpose::analysis : Purpose::play;
  }

  const Options& options_;
  mutable bool is_small_ = false;    ///< The network that was loaded.
  mutable std::optional<int> size_;  ///< Of the positions that were read, for the batch size.
  mutable std::optional<AnyEvaluator<Game>> loaded_;  ///< For the first look at each root.
};

}  // namespace hornbeam::go_engine
