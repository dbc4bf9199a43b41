#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/core/conformance.hpp"
#include "hornbeam/play/match.hpp"
#include "hornbeam/play/selfplay.hpp"
#include "hornbeam/play/series.hpp"
#include "hornbeam/play/window.hpp"
#include "hornbeam/search/picture.hpp"

#include "engines/common/settings.hpp"
#include "python/core/choices.hpp"

/// A game with its type hidden, so that the bindings are compiled once. game_of.hpp makes one.
namespace hornbeam::python {

class AnyGame;

/// The objects that a game makes keep it alive.
struct OfGame {
  virtual ~OfGame() = default;
  std::shared_ptr<const AnyGame> game;
};

class AnyPosition : public OfGame {
 public:
  [[nodiscard]] virtual std::unique_ptr<AnyPosition> copy() const = 0;
  [[nodiscard]] virtual int to_move() const = 0;
  [[nodiscard]] virtual std::optional<Numbers> results() const = 0;
  /// The plain sums since the start.
  [[nodiscard]] virtual std::vector<double> rewards() const = 0;
  [[nodiscard]] virtual bool is_chance() const = 0;
  /// Of the legal moves, where chance is to move.
  [[nodiscard]] virtual std::vector<float> probabilities() const = 0;
  [[nodiscard]] virtual std::vector<AnyMove> legal_moves() const = 0;
  [[nodiscard]] virtual int action(const AnyMove& move) const = 0;
  [[nodiscard]] virtual AnyMove move_of(int action) const = 0;
  /// If it throws, nothing has changed.
  virtual void play(const AnyMove& move) = 0;
  [[nodiscard]] virtual std::string start() const = 0;
  [[nodiscard]] virtual std::vector<AnyMove> history() const = 0;
  [[nodiscard]] virtual Layout layout() const = 0;
  virtual void encode(float* planes, float* globals) const = 0;
  [[nodiscard]] virtual std::string text() const = 0;
  /// In a game written in Python, a copy of its object.
  [[nodiscard]] virtual std::shared_ptr<void> object() const = 0;
  virtual void check(const CheckOptions& options) const = 0;
};

using Positions = std::vector<const AnyPosition*>;

struct AnyNetwork : OfGame {
  /// Unlike an address, it is never that of an earlier network. It counts from 1.
  const std::uint64_t serial = [] {
    static std::atomic<std::uint64_t> made;
    return ++made;
  }();
  std::string name;
  std::string device;
  std::uint64_t generation = 0;
  bool is_function = false;
  bool takes_any_batch = false;  ///< A function that has named no size.
};

/// A function over arrays, as an evaluator.
struct ArrayFunction {
  std::function<void(ArrayBatch&)> call{};  ///< May take the inputs away.
  std::size_t batch = 0;                    ///< 0 for any.
  std::vector<std::size_t> sizes{};  ///< Rising. If there are any, a call has one of these rows.
};

/// The places, among the legal moves, of the moves from the root to a node.
using NodePath = std::vector<std::size_t>;

class AnySearch : public OfGame {
 public:
  virtual Findings run(const AnyNetwork& network, const SearchLimits& limits) = 0;
  virtual Findings report() = 0;
  virtual AnyMove sample_move(double temperature) = 0;
  [[nodiscard]] virtual const AnyPosition& position() const = 0;

  virtual void advance(const AnyMove& move) = 0;
  virtual bool take_back() = 0;
  virtual void reset(const AnyPosition& position) = 0;
  virtual void restrict_root(const std::vector<AnyMove>& moves) = 0;
  virtual void set_root_priors(const std::vector<float>& priors) = 0;
  virtual void set_choices(const SearchChoices& choices) = 0;

  virtual NodeFinding root() = 0;
  /// Empty if the tree does not reach that far.
  virtual std::vector<NodeFinding> children(const NodePath& path) = 0;
  virtual Picture picture(const std::string& title, std::size_t nodes) = 0;
  virtual void save(const std::filesystem::path& path) = 0;
  virtual void load(const std::filesystem::path& path, const AnyNetwork& network) = 0;

  std::uint64_t roots =
      0;  ///< Counts the changes of the root, after which a path means another node.
};

struct BatchLimits {
  std::uint64_t visits = 0;
  std::size_t leaves = 1;  ///< Of each search, in one batch.
  std::size_t batch = 0;
  int threads = 1;
  Poll poll{};
};

/// Searches whose leaves share batches.
class AnySearchBatch {
 public:
  virtual ~AnySearchBatch() = default;
  [[nodiscard]] virtual std::shared_ptr<AnySearch> search(std::size_t index) const = 0;
  virtual void run(const AnyNetwork& network, const BatchLimits& limits) = 0;
  /// There are no rows once all are done. `sizes` are as in `ArrayFunction`.
  virtual Leaves gather(const BatchLimits& limits, const std::vector<std::size_t>& sizes) = 0;
  virtual void apply(std::span<const float> logits, std::span<const float> values) = 0;
  virtual void drop() = 0;
  virtual RootArrays result() = 0;
  /// One for each search.
  virtual void reset(const Positions& positions) = 0;
  /// Likewise; a search without a move stays. If one is not legal, none is played.
  virtual void advance(const std::vector<std::optional<AnyMove>>& moves) = 0;
};

class AnyWindow : public OfGame {
 public:
  virtual void update(Store& store, std::uint64_t newest_generation, const Poll& poll) = 0;
  /// Games, positions and bytes.
  [[nodiscard]] virtual std::array<std::uint64_t, 3> sizes() const = 0;
  [[nodiscard]] virtual Layout layout(std::uint64_t seed) const = 0;
  virtual void sample(std::uint64_t seed, const Samples& out) const = 0;
};

struct Contestant {
  const AnyNetwork* network = nullptr;
  std::uint64_t visits = 0;
  SearchChoices choices{};
  std::size_t batch = 0;
  Poll poll{};  ///< Called from any thread.
};

/// What a search is for. A game's player, if it has one, may serve for the last two.
enum class Use { plain, analysis, match };

using NewerNetwork = std::function<std::shared_ptr<const AnyNetwork>()>;

class AnyGame : public std::enable_shared_from_this<AnyGame> {
 public:
  virtual ~AnyGame() = default;

  [[nodiscard]] virtual Layout layout() const = 0;
  [[nodiscard]] virtual ValueLayout value_layout() const = 0;
  [[nodiscard]] virtual bool has_chance() const = 0;
  /// For each action, from * points + to. Empty unless moves go from one point to another.
  [[nodiscard]] virtual std::vector<int> action_pairs() const = 0;
  [[nodiscard]] virtual std::unique_ptr<AnyPosition> position(const std::string& start) const = 0;

  [[nodiscard]] virtual std::shared_ptr<AnyNetwork> uniform() const = 0;
  [[nodiscard]] virtual std::shared_ptr<AnyNetwork> rollouts(std::size_t max_moves) const = 0;
  [[nodiscard]] virtual std::shared_ptr<AnyNetwork> load(const tools::Settings& settings) const = 0;
  [[nodiscard]] virtual std::shared_ptr<AnyNetwork> wrap(ArrayFunction function) const = 0;
  [[nodiscard]] virtual std::vector<Findings> evaluate(const AnyNetwork& network,
                                                       const Positions& positions) const = 0;

  [[nodiscard]] virtual SearchChoices default_choices(Use use) const = 0;
  [[nodiscard]] virtual std::shared_ptr<AnySearch> search(const AnyPosition& position,
                                                          const SearchChoices& choices) const = 0;
  /// Search n has the seed plus n.
  [[nodiscard]] virtual std::unique_ptr<AnySearchBatch> search_batch(
      const Positions& positions, const SearchChoices& choices) const = 0;

  [[nodiscard]] virtual std::unique_ptr<AnyWindow> window(const WindowOptions& options) const = 0;
  /// Game n starts from opening n, modulo their number.
  virtual SelfplayProgress selfplay(const AnyNetwork& network, Store& store,
                                    const SelfplayOptions& options, const SearchChoices& choices,
                                    const Positions& openings, const NewerNetwork& newer) const = 0;
  [[nodiscard]] virtual MatchScore match(const Contestant& first, const Contestant& second,
                                         const Positions& openings,
                                         const MatchOptions& options) const = 0;
  [[nodiscard]] virtual std::vector<MeanScore> series(const std::vector<Contestant>& entrants,
                                                      const Positions& openings,
                                                      const SeriesOptions& options) const = 0;
};

/// The games that are compiled into the module, by name. It is filled before that is imported.
inline std::map<std::string, std::shared_ptr<AnyGame>>& registered_games() {
  static std::map<std::string, std::shared_ptr<AnyGame>> games;
  return games;
}

std::shared_ptr<AnyGame> game_with(const std::shared_ptr<const Rules>& rules);

/// Throws unless the object is of this game, or of one that no network could tell from it.
inline void require_fit(const OfGame& object, const AnyGame& game) {
  const AnyGame& other = *object.game;
  if (&other == &game) return;
  const Layout wanted = game.layout();
  if (typeid(other) == typeid(game) && other.layout() == wanted &&
      other.value_layout() == game.value_layout() && other.has_chance() == game.has_chance()) {
    return;
  }
  const std::string name = other.layout().game;
  throw Error("an object of " + name + " was given where one of " + wanted.game + " is needed" +
              (name == wanted.game ? ", and the two differ in their encoding or values" : ""));
}

template <class Own>
const Own& own(const OfGame& object, const AnyGame& game) {
  require_fit(object, game);
  return static_cast<const Own&>(object);
}

}  // namespace hornbeam::python
