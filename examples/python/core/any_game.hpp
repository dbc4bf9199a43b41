#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/play/match.hpp"
#include "hornbeam/play/selfplay.hpp"
#include "hornbeam/play/series.hpp"
#include "hornbeam/play/window.hpp"

#include "engines/common/settings.hpp"

/// A game with its type hidden, so that the bindings are compiled once. game_of.hpp makes one.
namespace hornbeam::python {

class AnyGame;

struct OfGame {
  virtual ~OfGame() = default;
  const AnyGame* game = nullptr;
};

/// What a game's traits say of its values; see value_layout.hpp.
struct ValueLayout {
  int players = 2;
  bool chance = false;
  ValueKind kind = ValueKind::wdl;
  int outputs = 3;
  float bound = 1;
};

/// For each player, by its number.
using Numbers = std::vector<float>;

class AnyPosition : public OfGame {
 public:
  [[nodiscard]] virtual std::unique_ptr<AnyPosition> copy() const = 0;
  [[nodiscard]] virtual int to_move() const = 0;
  [[nodiscard]] virtual std::optional<Numbers> results() const = 0;
  /// The plain sums since the start.
  [[nodiscard]] virtual std::vector<double> rewards() const = 0;
  /// Of the legal moves. Empty unless chance is to move.
  [[nodiscard]] virtual std::vector<float> probabilities() const = 0;
  [[nodiscard]] virtual std::vector<std::string> legal_moves() const = 0;
  [[nodiscard]] virtual int action(const std::string& move) const = 0;
  [[nodiscard]] virtual std::string move_of(int action) const = 0;
  virtual void play(const std::string& move) = 0;
  [[nodiscard]] virtual Layout layout() const = 0;
  virtual void encode(float* planes, float* globals) const = 0;
  [[nodiscard]] virtual std::string text() const = 0;
};

struct AnyNetwork : OfGame {
  std::string name;
  std::string device;
  std::uint64_t generation = 0;
};

/// Positions of one board size, and room for what a function thinks of them.
struct ArrayBatch {
  Layout layout{};
  std::size_t rows = 0;
  std::vector<float> planes{};
  std::vector<float> globals{};
  std::vector<float> logits{};
  std::size_t value_outputs = 0;
  std::vector<float> values{};  ///< For each row, an `Estimate` or the numbers from the mover on.
};

/// May take the inputs away.
using ArrayFunction = std::function<void(ArrayBatch&)>;

struct MoveFinding {
  std::string move{};
  std::uint64_t visits = 0;
  float prior = 0;
  float policy = 0;
  Estimate value{};
  std::vector<std::string> line{};
  Numbers values{};
};

/// What a search or an evaluator found.
struct Findings {
  Estimate value{};
  Numbers values{};
  std::vector<MoveFinding> moves{};
  std::uint64_t visits = 0;
  Counters counters{};
  double seconds = 0;
};

struct SearchChoices {
  std::uint64_t seed = 0;
  std::size_t memory_mb = 2048;
  bool uct = false;
  std::optional<float> exploration{};
  RootNoise noise{};
  std::uint32_t gumbel = 0;
  std::optional<float> discount{};
};

struct SearchLimits {
  std::uint64_t visits = no_limit;
  std::optional<double> seconds{};
  int threads = 1;
  std::size_t batch = 0;
  std::function<void()> poll{};  ///< Is called now and then, and may throw.
};

class AnySearch {
 public:
  virtual ~AnySearch() = default;
  virtual Findings run(const AnyNetwork& network, const SearchLimits& limits) = 0;
  virtual void advance(const std::string& move) = 0;
  [[nodiscard]] virtual std::string sample_move(double temperature) const = 0;
};

class AnyWindow {
 public:
  virtual ~AnyWindow() = default;
  virtual void update(Store& store, std::uint64_t newest_generation) = 0;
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
};

using Positions = std::vector<const AnyPosition*>;
using NewerNetwork = std::function<std::shared_ptr<const AnyNetwork>()>;

class AnyGame {
 public:
  virtual ~AnyGame() = default;

  [[nodiscard]] virtual Layout layout() const = 0;
  [[nodiscard]] virtual ValueLayout value_layout() const = 0;
  /// For each action, from * points + to. Empty unless moves go from one point to another.
  [[nodiscard]] virtual std::vector<int> action_pairs() const = 0;
  [[nodiscard]] virtual std::unique_ptr<AnyPosition> position(const std::string& start) const = 0;

  /// `settings.net` may also be "uniform" or "rollouts".
  [[nodiscard]] virtual std::shared_ptr<AnyNetwork> load(const tools::Settings& settings) const = 0;
  [[nodiscard]] virtual std::shared_ptr<AnyNetwork> wrap(ArrayFunction function,
                                                         std::size_t batch) const = 0;
  [[nodiscard]] virtual std::vector<Findings> evaluate(const AnyNetwork& network,
                                                       const Positions& positions) const = 0;

  [[nodiscard]] virtual std::unique_ptr<AnySearch> search(const AnyPosition& position,
                                                          const SearchChoices& choices) const = 0;
  [[nodiscard]] virtual std::unique_ptr<AnyWindow> window(const WindowOptions& options) const = 0;
  /// Game n starts from opening n, modulo their number.
  virtual SelfplayProgress selfplay(const AnyNetwork& network, Store& store,
                                    const SelfplayOptions& options, std::optional<float> discount,
                                    const Positions& openings, const NewerNetwork& newer) const = 0;
  [[nodiscard]] virtual MatchScore match(const Contestant& first, const Contestant& second,
                                         const Positions& openings,
                                         const MatchOptions& options) const = 0;
  [[nodiscard]] virtual std::vector<MeanScore> series(const std::vector<Contestant>& entrants,
                                                      const Positions& openings,
                                                      const SeriesOptions& options) const = 0;
};

/// By name. It is filled before the module is imported.
inline std::map<std::string, std::unique_ptr<AnyGame>>& registered_games() {
  static std::map<std::string, std::unique_ptr<AnyGame>> games;
  return games;
}

}  // namespace hornbeam::python
