#include "hornbeam/play/go/anti_mirror.hpp"

#include <array>
#include <vector>

#include "hornbeam/games/go/ownership.hpp"

#include "support/catch.hpp"

namespace anti_mirror_tests {
using namespace hornbeam;
using go::Move;
using go::Position;

/// Black fills the top rows, and White mirrors.
Position mirrored_game(int pairs) {
  Position position({.width = 13, .height = 13});
  for (int i = 0; i < pairs; ++i) {
    const Move move = Move::at(i % 13, 2 + i / 13);
    position.play(move);
    position.play(go::mirrored(move, position));
  }
  return position;
}

TEST_CASE("mirror Go is known after many mirrored moves, and until the first that is not") {
  CHECK_FALSE(go::faces_mirror(mirrored_game(5)));
  Position position = mirrored_game(20);
  CHECK(go::faces_mirror(position));
  position.play(Move::at(0, 0));
  position.play(Move::at(12, 0));
  CHECK_FALSE(go::faces_mirror(position));
}

TEST_CASE("against a mirror the centre gains prior, and its owner value") {
  const std::array moves{Move::at(0, 0), Move::at(5, 5), Move::at(6, 6)};
  std::array priors{0.4f, 0.3f, 0.3f};
  std::vector ownership(13 * 13, go::pack_ownership(0));
  ownership[13 * 13 / 2] = go::pack_ownership(1);
  go::Value value;
  go::MirrorBias(mirrored_game(20), 0).apply(moves, priors, value, ownership);
  CHECK(priors[2] > priors[0]);
  CHECK(priors[1] / priors[0] > 0.75f);
  CHECK_THAT(priors[0] + priors[1] + priors[2], near(1, 1e-6));
  CHECK(value.win_minus_loss > 0.4f);
}

}  // namespace anti_mirror_tests
