#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <nanobind/stl/shared_ptr.h>

#include "python/core/read_choices.hpp"

// Self-play, matches and series.
namespace hornbeam::python {

inline nb::tuple to_python(const SelfplayProgress& now) {
  return nb::make_tuple(now.games, now.waiting, now.played, now.moves, now.evaluations,
                        now.cache_hits, now.batches, now.batch_size, now.resignations,
                        now.checked_resignations, now.false_resignations, now.generation,
                        now.elapsed.count());
}

inline SelfplayOptions selfplay_options_from(nb::handle object) {
  SelfplayOptions to;
  const Attributes read{object};
  read("seed", to.seed)("visits", to.visits)("fast_visits", to.fast_visits);
  read("full_share", to.full_share)("noise", to.noise)("noise_alpha", to.noise_alpha);
  read("gumbel", to.gumbel)("temperature", to.temperature);
  read("temperature_moves", to.temperature_moves)("final_temperature", to.final_temperature);
  read("resign_threshold", to.resign_threshold)("resign_moves", to.resign_moves);
  read("playthrough", to.playthrough)("max_moves", to.max_moves)("threads", to.threads);
  read("batch", to.batch)("parallel", to.parallel)("chunk_games", to.chunk_games);
  std::uint32_t memory_mb = 0;
  read("memory_mb", memory_mb);
  to.memory_bytes = std::size_t{memory_mb} << 20;
  return to;
}

/// `plan` has the attributes `games`, `first_game`, `worker`, `generation`, `run`, `search`,
/// `progress` and `newer`.
inline nb::tuple play_self(const AnyNetwork& network, Store& store, nb::handle settings,
                           const Positions& openings, nb::handle plan) {
  SelfplayOptions options = selfplay_options_from(settings);
  const SearchChoices choices = choices_from(plan.attr("search"), *network.game, Use::plain);
  Attributes{plan}("games", options.games)("first_game", options.first_game);
  Attributes{plan}("worker", options.worker)("generation", options.generation)("run", options.run);
  options.progress = [&](const SelfplayProgress& now) {
    check_interrupt();
    const Locked lock;
    plan.attr("progress")(to_python(now));
  };
  const NewerNetwork newer = [&]() -> std::shared_ptr<const AnyNetwork> {
    const Locked lock;
    const nb::object found = plan.attr("newer")();
    return found.is_none() ? nullptr : nb::cast<std::shared_ptr<AnyNetwork>>(found);
  };
  return to_python(unlocked(
      [&] { return network.game->selfplay(network, store, options, choices, openings, newer); }));
}

inline nb::tuple score_to_python(const MatchScore& score) {
  const EloEstimate elo = estimate_elo(score);
  return nb::make_tuple(score.wins, score.draws, score.losses, elo.elo, elo.low, elo.high);
}

inline Contestant contestant_from(nb::handle player) {
  Contestant who{.network = nb::cast<const AnyNetwork*>(player.attr("evaluator").attr("_core"))};
  who.choices =
      choices_from(player.attr("options").attr("_settled")(), *who.network->game, Use::match);
  Attributes{player}("visits", who.visits)("batch", who.batch);
  return who;
}

/// Calls `play` without the GIL. Where games run at once, this thread only watches for Ctrl-C,
/// since it might otherwise be waiting for the last of them.
inline void play_interruptibly(std::vector<Contestant>& entrants, int parallel,
                               const std::function<void()>& play) {
  const auto work = [&](std::size_t /*part*/, const Poll& poll) {
    for (Contestant& who : entrants) who.poll = poll;
    play();
  };
  const Released released;
  parallel > 1 ? on_other_threads(1, check_interrupt, work) : work(0, check_interrupt);
}

inline nb::tuple play_games(nb::handle first, nb::handle second, const Positions& openings,
                            std::size_t games, int parallel, std::size_t max_moves,
                            std::uint64_t seed, nb::handle progress) {
  std::vector both{contestant_from(first), contestant_from(second)};
  const MatchOptions options{.games = games,
                             .parallel = parallel,
                             .max_moves = max_moves,
                             .progress =
                                 [&](const PlayedGame&, const MatchScore& score) {
                                   const Locked lock;
                                   progress(score_to_python(score));
                                 },
                             .seed = seed};
  MatchScore score;
  play_interruptibly(both, parallel, [&] {
    score = both[0].network->game->match(both[0], both[1], openings, options);
  });
  return score_to_python(score);
}

/// There is at least one player.
inline nb::list play_rotations(const nb::list& players, const Positions& openings,
                               std::size_t games, int parallel, std::size_t max_moves,
                               std::uint64_t seed, nb::handle progress) {
  std::vector<Contestant> entrants;
  for (const nb::handle player : players) entrants.push_back(contestant_from(player));
  const auto tell = [&](std::size_t game, std::span<const double> scores) {
    const Locked lock;
    progress(game, std::vector(scores.begin(), scores.end()));
  };
  const SeriesOptions options{games, parallel, max_moves, seed, tell};
  const AnyGame& game = *entrants.front().network->game;
  std::vector<MeanScore> scores;
  play_interruptibly(entrants, parallel,
                     [&] { scores = game.series(entrants, openings, options); });
  nb::list all;
  for (const MeanScore& score : scores) {
    all.append(nb::make_tuple(score.games, score.mean, score.low, score.high, score.wins));
  }
  return all;
}

inline void bind_play(nb::module_& module) {
  module.def("selfplay", play_self);
  module.def("match", play_games);
  module.def("series", play_rotations);
}

}  // namespace hornbeam::python
