// Searches with the bundled networks. Kernels round differently from processor to processor, which
// can move a few visits, so these have a tolerance.
#include <cmath>
#include <string>

#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/nets/katago/evaluator.hpp"
#include "hornbeam/nets/lc0/evaluator.hpp"
#include "hornbeam/play/chess/player.hpp"
#include "hornbeam/play/go/player.hpp"

#include "signature/recorded.hpp"
#include "support/backends.hpp"

namespace signature {
namespace {

using namespace hornbeam;

template <class G>
void check_near(const std::string& name, const G& root, const Report<G>& report) {
  const Json found{{"best", root.move_text(report.best_move)},
                   {"value", std::round(1e4 * report.value.win_minus_loss) / 1e4},
                   {"visits", visits_by_move(root, report)}};
  const Json expected = recorded("networks.json", name, found);
  INFO(name << ": " << found << " against " << expected);
  CHECK(found["best"] == expected["best"]);
  CHECK_THAT(found["value"].get<double>(), near(expected["value"], 0.01));
  std::uint64_t in_common = 1;  // The root's own.
  for (const auto& [move, visits] : visits_by_move(root, report)) {
    in_common += std::min(visits, expected["visits"].value(move, std::uint64_t{0}));
  }
  CHECK(in_common >= report.visits * 95 / 100);
}

TEST_CASE("the signature of the bundled chess network") {
  const lc0::Evaluator network(
      lc0::load(HORNBEAM_SOURCE_DIR "/examples/engines/chess/chess.safetensors"),
      backends::exact_cpu(), lc0::options_for_play());
  for (const char* fen : {"rn2kb1r/p3qppp/2p2n2/1p2p1B1/2B1P3/1QN5/PPP2PPP/R3K2R w KQkq - 0 10",
                          "8/5pk1/1r4p1/p6p/R6P/1P3KP1/5P2/8 w - - 2 41"}) {
    const chess::Position position = chess::parse_fen(fen);
    check_near(fen, position,
               chess::Player(network).analyze(position, {.visits = 200, .batch = 8}));
  }
}

TEST_CASE("the signature of the bundled Go network") {
  go::Player player(
      katago::Evaluator(katago::load(HORNBEAM_SOURCE_DIR "/examples/engines/go/go.safetensors"),
                        backends::exact_cpu(), katago::options_for_play()));
  go::Position game({.width = 9, .height = 9, .komi = 7});
  for (const char* move : {"E5", "C4", "D3", "C3"}) game.play(parse_move(game, move));
  check_near("9x9 after E5 C4 D3 C3", game, player.analyze(game, {.visits = 200, .batch = 1}));
}

}  // namespace
}  // namespace signature
