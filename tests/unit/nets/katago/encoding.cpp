// The encoder's short cuts, each against a slow way to the same result.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "unit/nets/katago/files.hpp"
#include "unit/nets/katago/plain_ladders.hpp"

using namespace katago_files;

namespace {

namespace fast = hornbeam::katago::detail;
using fast::Board;
using fast::Point;
using fast::Points;

const auto& referee_of(const Position& position) {
  return hornbeam::go::detail::Inside::of(position);
}

/// Mostly an atari, an extension or a capture, as random moves seldom make a long ladder.
Move fighting_move(const Position& position, Random& random) {
  const Board& board = referee_of(position).board();
  const Points legal = referee_of(position).legal_points();
  std::vector<Move> moves;
  for (const Points& stones : board.stones()) {
    stones.for_each_part(stones, [&](const Points& chain) {
      if (board.liberties(chain).count() > 3) return;
      (board.liberties(chain) & legal).for_each([&](Point point) {
        moves.push_back(hornbeam::go::detail::move_of(point));
      });
    });
  }
  if (moves.empty() || random.below(4) == 0) return random_move(position, random, 30);
  return moves[random.below(moves.size())];
}

/// Calls `visit` along a game with many moves taken back, as in a search. Odd games are fights.
template <class Visit>
void wander(int game, Visit visit) {
  Random random(game);
  Position position = game % 3 == 0 ? random_start(random, 17, 19) : random_start(random, 2, 11);
  for (int i = 0; i < 3 * position.width() * position.height(); ++i) {
    position.play(game % 2 == 1 ? fighting_move(position, random)
                                : random_move(position, random, 30));
    INFO("game " << game << ", step " << i);
    visit(position, random);
    const int back = random.below(8) == 0 ? static_cast<int>(random.below(9)) : 0;
    for (int n = std::min(back, position.move_count()); n > 0; --n) position.undo();
  }
}

void compare_chains(int games) {
  fast::ChainTracker tracker;
  int ladders = 0;
  for (int game = 0; game < games; ++game) {
    wander(game, [&](const Position& position, Random& /*random*/) {
      const auto& referee = referee_of(position);
      const fast::Chains plain = plain_ladders::read_chains(referee.board(), referee.ko_point());
      REQUIRE((tracker.read(referee.board(), referee.ko_point()) == plain));
      ladders += plain.laddered.any() ? 1 : 0;
    });
  }
  CHECK(ladders > 0);
}

void compare_cut_readings(const Board& board, Color color, fast::LadderLimits limits) {
  fast::Grid grid;
  grid.update(board, board.all());
  fast::Target target;
  plain_ladders::LadderReader plain(color, limits.depth, limits.moves);
  board.stones(color).for_each_part(board.stones(color), [&](const Points& chain) {
    const Points liberties = board.liberties(chain);
    if (liberties.count() > 2) return;
    const Point a = liberties.first();
    const Point b = (liberties - Points::of(a)).first();
    const int expected = liberties.is_single() ? plain.is_caught(board, chain)
                                               : plain.is_caught_by(board, chain, a) +
                                                     2 * plain.is_caught_by(board, chain, b);
    const int found = fast::LadderReader(grid, target, chain.first(), limits).read({a, b});
    REQUIRE(found == expected);
  });
}

/// Games do not reach the true limits. Low ones show any difference in the order of the moves.
void compare_cut_readings(int games) {
  for (int game = 0; game < games; ++game) {
    wander(game, [](const Position& position, Random& random) {
      const fast::LadderLimits limits{1 + static_cast<int>(random.below(20)),
                                      1 + static_cast<int>(random.below(20))};
      compare_cut_readings(referee_of(position).board(), position.color_to_move(), limits);
    });
  }
}

void compare_planes(int games) {
  const katago::EvaluatorOptions options;
  fast::LadderMemo memo;
  std::vector<Position> positions;
  const auto compare = [&](const Position& position) {
    fast::LadderMemo fresh;
    const fast::View view(position, 0, options);
    REQUIRE((view.planes(memo) == view.planes(fresh)));
  };
  for (int game = 0; game < games; ++game) {
    wander(game, [&](const Position& position, Random& random) {
      compare(position);
      if (random.below(8) == 0) positions.push_back(position);
    });
  }
  Random random(1);
  for (std::size_t i = 0; i < positions.size(); ++i)
    compare(positions[random.below(positions.size())]);
}

/// Each point of the board with a chance of one in `odds`.
Points random_points(int width, int height, std::size_t odds, Random& random) {
  Points points;
  Points::rectangle(width, height).for_each([&](Point point) {
    if (random.below(odds) == 0) points.add(point);
  });
  return points;
}

void compare_packing(const fast::Layout& layout, const Points& points) {
  std::vector<std::uint64_t> expected((layout.width * layout.height + 63) / 64);
  std::vector<std::uint64_t> packed = expected;
  layout.for_each(points, [&](int i) { expected[i / 64] |= std::uint64_t{1} << i % 64; });
  layout.pack(points, packed);
  REQUIRE(packed == expected);
}

}  // namespace

TEST_CASE("tracked chains and ladders are those found from scratch") {
  compare_chains(sanitized ? 4 : 16);
}

TEST_CASE("a ladder that meets a limit ends as it does from scratch") {
  compare_cut_readings(sanitized ? 4 : 16);
}

TEST_CASE("planes do not depend on what was encoded before") { compare_planes(sanitized ? 2 : 6); }

TEST_CASE("the encoder's short cuts hold in many games", "[.deep]") {
  compare_chains(400);
  compare_cut_readings(400);
  compare_planes(100);
}

TEST_CASE("a packed plane has its points where the layout puts them") {
  Random random(1);
  for (int width = 2; width <= 19; ++width) {
    for (int height = 2; height <= 19; ++height) {
      for (int symmetry = 0; symmetry < 8; ++symmetry) {
        INFO(width << "x" << height << ", symmetry " << symmetry);
        for (const std::size_t odds : {1, 2, 10, 100})
          compare_packing({width, height, symmetry}, random_points(width, height, odds, random));
      }
    }
  }
}

TEST_CASE("both ways of flooding reach the same points") {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const Points within = Points::rectangle(19, 19) - random_points(19, 19, 2 + i % 5, random);
    const Points seeds = random_points(19, 19, 100, random);
    REQUIRE((seeds.flood_far(within) == seeds.flood(within)));
  }
}
