// Mistakes in a game or an evaluator that would otherwise give a wrong move in silence.
#include "unit/search/games.hpp"

namespace mistakes {

/// The winner gets a hundred points.
struct ScoredNim : Nim {
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    return stones > 0 ? std::nullopt : std::optional(hornbeam::Outcome{player ^ 1, 100});
  }
};

struct Points : hornbeam::ScalarValues {
  static float utility_radius() { return 100; }
};

struct DeclaredNim : ScoredNim {};
struct MisspeltNim : NimWithUndo {};
struct UnaskedNim : NimWithUndo {};

}  // namespace mistakes

template <>
struct hornbeam::GameTraits<mistakes::DeclaredNim> : hornbeam::Traits<{}, mistakes::Points> {};

template <>
struct hornbeam::GameTraits<mistakes::MisspeltNim> {
  static constexpr bool mover_wins = true;
  static constexpr bool udno = true;
};

namespace mistakes {
namespace {

auto names_the_range() {
  return mentions(
      "100, outside the range from -1 to 1. Scale it, or declare another range with `float "
      "utility_radius()");
}

TEST_CASE("an evaluation beyond the model's range is an error, and the search can go on") {
  float value = 100;
  const auto evaluator = [&value](const auto& /*leaf*/) { return value; };
  Search search{Nim{}};
  CHECK_THROWS_WITH(search.run(evaluator, {.visits = 10}), names_the_range());
  value = 1.001f;  // As half precision may round.
  CHECK(search.run(evaluator, {.visits = 10}).visits == 10);
}

TEST_CASE("such an evaluation does not stay in a cache") {
  struct Scaled : SyntheticEvaluator {
    const float* value;
    void evaluate(Inputs& inputs, hornbeam::Results<SyntheticGame> results) const {
      SyntheticEvaluator::evaluate(inputs, results);
      results[0].value() = *value;
    }
  };
  float value = 100;
  const hornbeam::Cached cached{Scaled{{}, &value}, 1 << 20};
  Search search{SyntheticGame{}};
  CHECK_THROWS_WITH(search.run(cached, {.visits = 1}), names_the_range());
  value = 0.5f;
  CHECK(search.run(cached, {.visits = 1}).value == 0.5f);
}

TEST_CASE("an outcome beyond the range is an error, unless the model declares a wider one") {
  const auto names_the_outcome =
      mentions("outcome has the utility -100, outside the range from -1 to 1");
  CHECK_THROWS_WITH(hornbeam::check_game(ScoredNim{}), names_the_outcome);
  CHECK_THROWS_WITH(Search{ScoredNim{}}.run(UniformEvaluator{}, {.visits = 1000}),
                    names_the_outcome);
  CHECK_THROWS_WITH(Search{ScoredNim{}}.run(hornbeam::RolloutEvaluator{}, {.visits = 1}),
                    names_the_outcome);
  hornbeam::check_game(DeclaredNim{});
  CHECK(Search{DeclaredNim{{{.stones = 1}}}}
            .run(hornbeam::RolloutEvaluator{}, {.visits = 5})
            .utility == 100);
}

TEST_CASE("check_game names a member whose trait is misspelt") {
  CHECK_THROWS_WITH(hornbeam::check_game(MisspeltNim{}), mentions("GameTraits has no `undo`"));
  CHECK_NOTHROW(hornbeam::check_game(UnaskedNim{}));
}

}  // namespace
}  // namespace mistakes
