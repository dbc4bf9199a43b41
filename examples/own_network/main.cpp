// One encoder lets a network search Connect Four, play itself, and supply a trainer's batches.
//
//   hornbeam-train connect-four --out runs/four
//   own-network runs/four/best.safetensors games

#include <cstdio>
#include <exception>
#include <vector>

#include <hornbeam/hornbeam.hpp>
#include <hornbeam/nets/native/evaluator.hpp>
#include <hornbeam/nn/reference.hpp>
#include <hornbeam/play/selfplay.hpp>
#include <hornbeam/play/window.hpp>

#include "connect_four_encoder.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) throw hornbeam::Error("usage: own-network NETWORK FOLDER_FOR_GAMES");
  const ConnectFourEncoder encoder;

  // The reference back end is quick to compile and slow to run. For speed, pass
  // `nn::cpu_backend()` and build with -O2. An ONNX model takes the same encoder:
  // `nn::OnnxEvaluator network(argv[1], encoder)`.
  const hornbeam::native::Evaluator network(argv[1], hornbeam::nn::reference_backend(), encoder);

  // Search. X has three in the first column, and is to move.
  ConnectFour game;
  for (const ConnectFour::Move column : {0, 1, 0, 2, 0, 6}) game.play(column);
  hornbeam::Search search{game};
  std::printf("X plays column %d\n", search.run(network, {.visits = 50}).best_move + 1);

  // Self-play, until the folder holds four games.
  hornbeam::Store store(encoder.layout().game, argv[2]);
  hornbeam::selfplay(encoder, {network}, store, {.games = 4, .visits = 8});

  // A batch for training, drawn from those games, each board mirrored or not at random.
  hornbeam::Window window({}, encoder);
  window.update(store);
  const hornbeam::Layout layout = encoder.layout();
  const std::size_t rows = 32;
  std::vector<float> planes(rows * layout.planes * layout.points());
  std::vector<float> policy(rows * layout.actions);
  std::vector<float> targets(rows * hornbeam::Samples::target_count);
  window.sample(/*seed=*/1, {.planes = planes, .policy = policy, .targets = targets});
  std::printf("The window holds %d games. The first sample's policy:",
              static_cast<int>(window.games()));
  for (int action = 0; action < layout.actions; ++action) std::printf(" %.2f", policy[action]);
  std::printf("\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
