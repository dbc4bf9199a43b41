#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hornbeam/play/data/samples.hpp"
#include "hornbeam/play/store.hpp"

namespace hornbeam {

/// Of N positions in all, the window holds the newest c (1 + beta ((N / c)^alpha - 1) / alpha), as
/// in KataGo (Wu, 2019, appendix C), or as many as fit in the budget.
struct WindowOptions {
  std::size_t memory_bytes = std::size_t{1} << 30;
  std::uint64_t least_positions = 250'000;  ///< c
  double growth = 0.4;                      ///< beta; at 0 the window has a fixed size.
  double exponent = 0.75;                   ///< alpha
  /// In a game that is `ValuedByPlayer`: after so many decisions, a return is bootstrapped from the
  /// search's value. At 0 it goes on to the game's end, or to an unfinished game's last search.
  std::size_t return_steps = 0;
};

/// The recent games of a store, from which a trainer draws. What it holds and draws depends only on
/// the games and the seed, and not on how they were cut into chunks. The const members are safe
/// from many threads.
template <class E>
class Window {
  static_assert(detail::require_planes<E>());
  static_assert(detail::require_known_rules<typename E::Game>());

 public:
  explicit Window(const WindowOptions& options = {}, E encoder = {})
      : options_(options), encoder_(std::move(encoder)), layout_(hornbeam::layout_of(encoder_)) {
    if (options.least_positions < 1 || !(options.growth >= 0) || !(options.exponent > 0)) {
      throw Error("a window needs positive `least_positions` and `exponent`, and `growth` from 0");
    }
    if (options.return_steps > 0 && !ValuedByPlayer<typename E::Game>) {
      throw Error("`return_steps` needs returns or a value for each player, but " + layout_.game +
                  " learns wins, draws and losses");
    }
  }

  /// Takes in the store's new games up to that generation, and lets old ones go. A chunk whose
  /// games break the rules is set aside. If `poll` throws, nothing can be drawn until the next
  /// update.
  void update(Store& store, std::uint64_t newest_generation = UINT64_MAX,
              const Store::Poll& poll = Store::no_poll) {
    if (store.game() != layout_.game) {
      throw Error("a window for " + layout_.game + " cannot take games of " + store.game());
    }
    boards_.clear();
    positions_ = 0;
    store.refresh(poll);
    std::optional<std::vector<Chosen>> chosen;
    while (!chosen || !load(store, *chosen, poll)) chosen = choose(store, newest_generation, poll);
    for (const Chosen& game : *chosen) list(games_.at(game.id));
  }

  [[nodiscard]] std::size_t games() const { return games_.size(); }
  [[nodiscard]] std::uint64_t positions() const { return positions_; }
  /// An upper bound, which is what the budget is held to.
  [[nodiscard]] std::size_t memory_bytes() const { return bytes_; }

  /// The shapes of the batch with this seed. A batch has one size of board, drawn by its share of
  /// the positions.
  [[nodiscard]] const Layout& layout(std::uint64_t seed) const { return board_for(seed).layout; }

  /// Draws positions uniformly, with replacement, each under a random symmetry.
  void sample(std::uint64_t seed, const Samples& out) const {
    const BoardGames& board = board_for(seed);
    detail::SampleWriter<E> writer(encoder_, board.layout, out);
    Random random(detail::combine(seed, 's'));
    for (std::size_t row = 0; row < writer.rows(); ++row) {
      const std::uint64_t drawn = random.next() % board.ends.back();
      const auto end = std::upper_bound(board.ends.begin(), board.ends.end(), drawn);
      const Kept& game = *board.games[end - board.ends.begin()];
      writer.write(row, game, drawn - (*end - game.positions()),
                   static_cast<int>(random.below(board.layout.symmetries)));
    }
  }

 private:
  using Kept = detail::KeptGame<E>;

  static constexpr const char* changed = "has changed since it was first read";

  struct Candidate {
    std::uint64_t number;
    const detail::ChunkIndex::value_type* chunk;

    [[nodiscard]] auto age() const {
      const Origin& origin = chunk->second.origin;
      return std::tuple(origin.generation, number, detail::game_seed(origin.seed, number),
                        origin.run, std::string_view(chunk->first));
    }
  };

  struct Chosen {
    std::uint64_t id;
    const std::string* chunk;
  };

  struct GameSizes {
    std::uint64_t id;
    std::uint64_t positions;
    std::size_t bytes;
  };

  struct ChunkSizes {
    detail::FileStamp stamp{};
    std::map<std::uint64_t, GameSizes> by_number{};
  };

  struct BoardGames {
    Layout layout{};
    std::vector<const Kept*> games{};
    std::vector<std::uint64_t> ends{};  ///< The positions up to and including each game.
  };

  /// The newest first.
  static std::vector<Candidate> candidates(const Store& store, std::uint64_t newest) {
    std::vector<Candidate> all;
    for (const auto& chunk : store.index()) {
      if (chunk.second.origin.generation > newest) continue;
      chunk.second.numbers.for_each([&](std::uint64_t number) { all.push_back({number, &chunk}); });
    }
    std::ranges::sort(all, std::greater{}, &Candidate::age);
    return all;
  }

  [[nodiscard]] double wanted_positions(std::uint64_t total) const {
    const auto least = static_cast<double>(options_.least_positions);
    const double grown = std::pow(std::max(total / least, 1.0), options_.exponent) - 1;
    return least * (1 + options_.growth * grown / options_.exponent);
  }

  /// Empty if a chunk was lost, so that the choice must be made again.
  std::optional<std::vector<Chosen>> choose(Store& store, std::uint64_t newest,
                                            const Store::Poll& poll) {
    double wanted = wanted_positions(store.census(newest).count().positions);
    std::vector<Chosen> chosen;
    std::unordered_set<std::uint64_t> seen;
    std::unordered_set<std::string_view> looked_at;
    bytes_ = 0;
    for (const Candidate& candidate : candidates(store, newest)) {
      const GameSizes* game = sizes_of(store, candidate);
      if (game == nullptr) return std::nullopt;
      if (looked_at.insert(candidate.chunk->first).second) poll();
      if (game->positions == 0 || !seen.insert(game->id).second) continue;
      if (bytes_ + game->bytes > options_.memory_bytes) break;
      chosen.push_back({game->id, &candidate.chunk->first});
      bytes_ += game->bytes;
      wanted -= game->positions;
      if (wanted <= 0) break;
    }
    std::erase_if(sizes_, [&](const auto& entry) { return !looked_at.contains(entry.first); });
    return chosen;
  }

  /// Null if its chunk is lost, and the candidate with it.
  const GameSizes* sizes_of(Store& store, const Candidate& game) {
    const auto& [name, summary] = *game.chunk;
    ChunkSizes& sizes = sizes_[name];
    if (sizes.stamp != summary.stamp || !sizes.by_number.contains(game.number)) {
      const std::optional<Chunk> chunk = store.read(std::string(name));
      if (!chunk) return nullptr;
      sizes = {summary.stamp};
      for (const GameRecord& record : chunk->games) {
        sizes.by_number.emplace(record.number, measure(chunk->origin, record));
      }
    }
    const auto found = sizes.by_number.find(game.number);
    if (found != sizes.by_number.end()) return &found->second;
    store.set_aside(std::string(name), changed);
    return nullptr;
  }

  [[nodiscard]] GameSizes measure(const Origin& origin, const GameRecord& game) const {
    std::size_t counts = 0;
    for (const MoveRecord& move : game.moves) counts += move.policy.size();
    const std::uint64_t positions = detail::positions_of(game);
    return {game_id(origin, game), positions,
            Kept::bytes(game.moves.size(), positions, counts, game.start.size(), layout_.points())};
  }

  /// Returns false if a chunk was lost, so that the choice must be made again.
  bool load(Store& store, const std::vector<Chosen>& chosen, const Store::Poll& poll) {
    std::unordered_set<std::uint64_t> wanted;
    std::map<std::string, std::unordered_set<std::uint64_t>> missing;
    for (const Chosen& game : chosen) {
      wanted.insert(game.id);
      if (!games_.contains(game.id)) missing[*game.chunk].insert(game.id);
    }
    std::erase_if(games_, [&](const auto& entry) { return !wanted.contains(entry.first); });
    bool whole = true;
    for (const auto& [name, ids] : missing) {
      poll();
      whole = load_chunk(store, name, ids) && whole;
    }
    return whole;
  }

  bool load_chunk(Store& store, const std::string& name, std::unordered_set<std::uint64_t> ids) {
    const std::optional<Chunk> chunk = store.read(name);
    if (!chunk) return false;
    try {
      if (chunk->actions != layout_.actions) {
        throw Error("has policies of length " + std::to_string(chunk->actions) + ", not " +
                    std::to_string(layout_.actions));
      }
      for (const GameRecord& game : chunk->games) {
        const std::uint64_t id = game_id(chunk->origin, game);
        if (ids.erase(id) > 0) games_.try_emplace(id, encoder_, game, options_.return_steps);
      }
      if (!ids.empty()) throw Error(changed);
      return true;
    } catch (const Error& error) {
      store.set_aside(name, error.what());
      return false;
    }
  }

  void list(const Kept& game) {
    BoardGames& board = boards_[{game.board().width, game.board().height}];
    if (board.games.empty()) board.layout = game.layout(encoder_);
    board.games.push_back(&game);
    board.ends.push_back((board.ends.empty() ? 0 : board.ends.back()) + game.positions());
    positions_ += game.positions();
  }

  [[nodiscard]] const BoardGames& board_for(std::uint64_t seed) const {
    if (positions_ == 0) throw Error("the window holds no position");
    std::uint64_t drawn = Random(seed).next() % positions_;
    auto board = boards_.begin();
    for (; drawn >= board->second.ends.back(); ++board) drawn -= board->second.ends.back();
    return board->second;
  }

  WindowOptions options_;
  E encoder_;
  Layout layout_;
  std::map<std::string, ChunkSizes> sizes_;  ///< Of the chunks that the last choice came to.
  std::unordered_map<std::uint64_t, Kept> games_;
  std::map<std::pair<int, int>, BoardGames> boards_;
  std::uint64_t positions_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace hornbeam
