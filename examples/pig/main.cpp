// Three searches with rollouts play Pig. Given a network, it plays a series against two of them.
//
//   hornbeam-train pig --out runs/pig
//   pig runs/pig/best.safetensors 30

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <hornbeam/nets/native/evaluator.hpp>
#include <hornbeam/nn/reference.hpp>
#include <hornbeam/play/series.hpp>

#include "pig_encoder.hpp"

hornbeam::MakePlayer<Pig> searching(const hornbeam::AnyEvaluator<Pig>& evaluator, unsigned visits) {
  return [=](std::size_t game) {
    return [=](const Pig& position, auto moves) {
      hornbeam::Search search{position, {.seed = hornbeam::combined_hash(game, moves.size())}};
      return std::optional(search.run(evaluator, {.visits = visits, .batch = 1}).best_move);
    };
  };
}

int main(int argc, char** argv) try {
  const std::size_t games = argc > 2 ? std::max(std::atoi(argv[2]), 0) : 6;
  if (argc > 3 || games == 0) throw hornbeam::Error("usage: pig [NETWORK [NUMBER_OF_GAMES]]");
  const auto rollouts = searching(hornbeam::RolloutEvaluator{}, 64);
  auto first = rollouts;
  if (argc > 1) {  // For speed, pass `nn::cpu_backend()` and build with -O2.
    using Network = hornbeam::native::Evaluator<PigEncoder>;
    first = searching(Network(argv[1], hornbeam::nn::reference_backend()), 16);
  }
  // The library rolls the dice, and the three take turns at the seats.
  const auto scores = hornbeam::play_series<Pig>({Pig{}}, {first, rollouts, rollouts}, {games});
  for (std::size_t i = 0; i < scores.size(); ++i) {
    std::printf("%s won %zu of %zu games, and scored %+.2f (95%%: %+.2f to %+.2f)\n",
                i == 0 && argc > 1 ? "The network" : "Rollouts", scores[i].wins, games,
                scores[i].mean, scores[i].low, scores[i].high);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
