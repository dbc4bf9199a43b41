#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/core/skipped.hpp"
#include "hornbeam/eval/cached.hpp"
#include "hornbeam/hornbeam.h"
#include "hornbeam/nn/backend.hpp"
#include "hornbeam/search/run_options.hpp"

/// What the C interface knows of a game. api.cpp turns this into C.
namespace hornbeam::c {

struct MoveName {
  std::string text{};
  std::string label{};
  std::int32_t number = 0;
};

/// A `hornbeam_position` that owns its parts.
struct PositionFacts {
  int to_move = 0;
  std::size_t move_count = 0;
  std::optional<float> result{};
  std::string result_text{};
  std::vector<MoveName> legal_moves{};
  std::optional<MoveName> last_move{};
  std::string record{};
  std::string board{};
  int width = 0;
  int height = 0;
  std::vector<std::max_align_t> state{};
};

struct Candidate {
  std::vector<MoveName> line{};
  std::uint64_t visits = 0;
  float prior = 0;
  float value = 0;
  float score = 0;
  int mate = 0;
};

/// A `hornbeam_report` that owns its parts.
struct Findings {
  std::vector<Candidate> candidates{};
  std::uint64_t visits = 0;
  std::uint64_t evaluations = 0;
  Seconds elapsed{};
  float value = 0;
  StopReason stop_reason = StopReason::none;
  std::vector<float> ownership{};
};

/// A change to these starts a new tree and cache.
struct TreeSettings {
  std::size_t memory_bytes = SearchOptions{}.memory_bytes;
  std::size_t cache_bytes = std::size_t{64} << 20;
  std::uint64_t seed = 0;

  friend bool operator==(const TreeSettings&, const TreeSettings&) = default;

  [[nodiscard]] SearchOptions applied_to(SearchOptions options) const {
    options.memory_bytes = memory_bytes;
    options.seed = seed;
    return options;
  }
};

/// One search.
struct Request {
  TreeSettings tree{};
  int threads = 1;
  std::size_t batch = 0;
  bool ownership = false;
  Seconds progress_interval{0.1};
  bool chooses = false;
  std::uint64_t visits = no_limit;
  Seconds time{};
  StopToken stop{};
  std::function<void(Findings)> progress{};

  /// `describe` turns a report into findings.
  template <class G, class Describe>
  [[nodiscard]] RunOptions<G> run_options(Describe describe) const {
    RunOptions<G> options{.visits = visits,
                          .time = time,
                          .threads = threads,
                          .batch = batch,
                          .stop = stop,
                          .progress_interval = progress_interval};
    if (progress)
      options.progress = [this, describe](const Report<G>& report) { progress(describe(report)); };
    return options;
  }
};

/// `candidate(move)` gives a move's line and values.
template <class G, class MakeCandidate>
Findings findings_of(const Report<G>& report, float value, MakeCandidate candidate) {
  Findings findings{.visits = report.visits,
                    .evaluations = report.counters.evaluations,
                    .elapsed = report.elapsed,
                    .value = value,
                    .stop_reason = report.stop_reason};
  for (const MoveReport<G>& move : report.moves) {
    Candidate& added = findings.candidates.emplace_back(candidate(move));
    added.visits = move.visits;
    added.prior = move.prior;
  }
  return findings;
}

/// An error with a status of its own. A plain `Error` takes that of the function which was called.
struct Failure : Error {
  Failure(hornbeam_status cause, const std::string& message) : Error(message), status(cause) {}

  hornbeam_status status;
};

template <class Evaluator>
Cached<Evaluator> with_cache(Evaluator network, const TreeSettings& settings) try {
  return Cached(std::move(network), settings.cache_bytes);
} catch (const Error& error) {
  throw Failure(HORNBEAM_OUT_OF_MEMORY, error.what());
}

/// Keeps the first game of a file, whatever follows it, or throws that game's fault.
template <class Game>
RecordSink<Game> first_game_into(std::optional<Game>& first) {
  return {[&first](Game game) {
            if (!first) first = std::move(game);
          },
          [&first](const std::string& fault) {
            if (!first) throw Error(fault);
          }};
}

/// A game so far, and its search. A call that throws changes nothing.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual void set_position(std::string_view bytes, const std::string& name) = 0;
  virtual void set_state(const void* /*state*/) {
    throw Failure(HORNBEAM_BAD_ARGUMENT, "chess and Go take hornbeam_search_set_position");
  }
  virtual void play(std::string_view move) = 0;
  virtual void undo() = 0;
  virtual PositionFacts position() = 0;
  virtual Findings search(const Request& request) = 0;
};

struct Network {
  std::string description{};
  std::function<std::unique_ptr<Engine>()> make_engine{};
};

/// Without a file, the bundled network.
Network load_chess(const std::optional<std::filesystem::path>& file, const nn::Backend& backend);
Network load_go(const std::optional<std::filesystem::path>& file, const nn::Backend& backend);
std::unique_ptr<Engine> make_own_engine(const hornbeam_game& game, const void* state);

}  // namespace hornbeam::c
