#include <cstddef>
#include <string>
#include <string_view>

#include "support/catch.hpp"
#include "targets/chunk.hpp"
#include "targets/config.hpp"
#include "targets/gtp.hpp"
#include "targets/json.hpp"
#include "targets/katago_file.hpp"
#include "targets/lc0_file.hpp"
#include "targets/network.hpp"
#include "targets/notation.hpp"
#include "targets/onnx_file.hpp"
#include "targets/onnx_types.hpp"
#include "targets/pgn.hpp"
#include "targets/pgn_notes.hpp"
#include "targets/sgf.hpp"
#include "targets/sgf_notes.hpp"
#include "targets/tree.hpp"
#include "targets/v6.hpp"

namespace {

/// Each seed is accepted. With a byte changed or its end cut off, it may also be refused.
void replay_seeds(const fuzz::Seeds& seeds, void (*run)(std::string_view)) {
  hornbeam::Random random(1);
  REQUIRE_FALSE(seeds.empty());
  for (const std::string& seed : seeds) {
    CAPTURE(&seed - seeds.data());
    CHECK_NOTHROW(run(seed));
    for (int trial = 0; trial < 10; ++trial) {
      const std::size_t at = random.below(seed.size());
      std::string changed = seed;
      changed[at] = static_cast<char>(random.below(256));
      CAPTURE(at, +changed[at]);
      CHECK_NOTHROW(fuzz::accepts([&] { run(changed); }));
      CHECK_NOTHROW(fuzz::accepts([&] { run(seed.substr(0, at)); }));
    }
  }
}

}  // namespace

TEST_CASE("each fuzz target accepts its seeds, and bears damage to them") {
  using namespace fuzz;
  SECTION("chunk") { replay_seeds(chunk::seeds(), chunk::run); }
  SECTION("config") { replay_seeds(config::seeds(), config::run); }
  SECTION("gtp") { replay_seeds(gtp::seeds(), gtp::run); }
  SECTION("json") { replay_seeds(json::seeds(), json::run); }
  SECTION("katago_file") { replay_seeds(katago_file::seeds(), katago_file::run); }
  SECTION("lc0_file") { replay_seeds(lc0_file::seeds(), lc0_file::run); }
  SECTION("network") { replay_seeds(network::seeds(), network::run); }
  SECTION("notation") { replay_seeds(notation::seeds(), notation::run); }
  SECTION("onnx_file") { replay_seeds(onnx_file::seeds(), onnx_file::run); }
  SECTION("onnx_types") { replay_seeds(onnx_types::seeds(), onnx_types::run); }
  SECTION("pgn") { replay_seeds(pgn::seeds(), pgn::run); }
  SECTION("pgn_notes") { replay_seeds(pgn_notes::seeds(), pgn_notes::run); }
  SECTION("sgf") { replay_seeds(sgf::seeds(), sgf::run); }
  SECTION("sgf_notes") { replay_seeds(sgf_notes::seeds(), sgf_notes::run); }
  SECTION("tree") { replay_seeds(tree::seeds(), tree::run); }
  SECTION("v6") { replay_seeds(v6::seeds(), v6::run); }
}
