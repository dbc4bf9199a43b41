// Boards that unmake a move by being told it, and evaluators that play on the leaf.
#include <vector>

#include "games.hpp"

namespace {

/// Counts its copies.
struct UnmakingNim : Nim {
  struct Copies {
    static inline int count = 0;
    Copies() = default;
    Copies(const Copies& /*other*/) { ++count; }
    Copies& operator=(const Copies& /*other*/) {
      return ++count, *this;
    }  // NOLINT(bugprone-unhandled-self-assignment)
  };

  Copies copies{};
  int slip = 0;

  void undo(Move taken) { play(slip - taken); }
};

}  // namespace

template <>
struct hornbeam::GameTraits<UnmakingNim> {
  static constexpr bool undo = true;
};

namespace {

/// Takes one stone, and judges what is left.
template <bool Restores>
constexpr auto looks_ahead = []<class G>(const hornbeam::Leaf<G>& leaf) {
  G& position = leaf.scratch();
  position.play(1);
  const float value = position.stones % 4 == 0 ? 0.5f : -0.25f;
  if constexpr (Restores) position.undo(1);
  return value;
};

}  // namespace

TEST_CASE("a game may undo by `undo(move)`") {
  hornbeam::check_game(UnmakingNim{{30}});
  CHECK_THROWS_WITH(hornbeam::check_game(UnmakingNim{{30}, {}, 1}),
                    mentions("undo does not restore"));
  const hornbeam::SearchOptions options{.proofs = hornbeam::Proofs::shortest};
  CHECK(visits_of(Search{UnmakingNim{{14}}, options}.run(hornbeam::RolloutEvaluator{},
                                                         {.visits = 500})) ==
        visits_of(Search{Nim{14}, options}.run(hornbeam::RolloutEvaluator{}, {.visits = 500})));
}

TEST_CASE("an evaluator may play on the leaf, which is no copy if the game can undo") {
  const auto expected = visits_of(Search{Nim{30}}.run(looks_ahead<false>, {.visits = 400}));
  Search search{UnmakingNim{{30}}};
  UnmakingNim::Copies::count = 0;
  CHECK(visits_of(search.run(looks_ahead<true>, {.visits = 400})) == expected);
  CHECK(UnmakingNim::Copies::count <= 2);
  CHECK(hornbeam::evaluate(looks_ahead<true>, std::vector{UnmakingNim{{5}}}).front().value == 0.5f);

  const auto is_one_position = [](const hornbeam::Leaf<UnmakingNim>& leaf) {
    const UnmakingNim* scratch = &leaf.scratch();
    return scratch == &leaf.position() ? 1.0f : 0.0f;
  };
  CHECK(Search{UnmakingNim{}}.run(is_one_position, {.visits = 1}).value == 1);
  CHECK(hornbeam::evaluate(is_one_position, std::vector{UnmakingNim{}}).front().value == 1);
}

TEST_CASE("an evaluator that leaves a move on the search's position is told so") {
  Search search{UnmakingNim{{30}}};
  CHECK_THROWS_WITH(search.run(looks_ahead<false>, {.visits = 400}), mentions("did not undo"));
  CHECK(visits_of(search.run(looks_ahead<true>, {.visits = 400})) ==
        visits_of(Search{Nim{30}}.run(looks_ahead<false>, {.visits = 400})));
}
