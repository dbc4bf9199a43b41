// The searches that mctx/record.py has recorded, each made twice: with the game's own rewards and
// probabilities, and as learned dynamics.
#include "support/json_lines.hpp"
#include "worlds.hpp"

namespace muzero {
namespace {

RewardedGame game_of(const nlohmann::json& record) {
  return {record["state"],
          {.actions = record["actions"],
           .outcomes = record["outcomes"],
           .players = record["alternates"] ? 2 : 1,
           .scale = record["scale"]}};
}

template <class G, class E>
void check_search(const nlohmann::json& record, const G& game, const E& evaluator) {
  hornbeam::SearchOptions options{.payload_bytes = sizeof(RewardedGame),
                                  .outcomes = hornbeam::OutcomeOrder::quotient};
  if (record.contains("gumbel")) {
    options.gumbel = {.considered = record["considered"]};
    hornbeam::MoveList<std::uint32_t> moves;
    game.legal_moves(moves);
    for (const std::uint32_t move : moves) options.gumbel->noise.push_back(record["gumbel"][move]);
  }
  Exact<G> search(game, options,
                  {.c_init = record.value("c_init", 1.25f), .first_play = {.absolute = 0}});
  search.set_values({.discount = record["discount"], .rescale = hornbeam::Rescale::siblings});
  search.restrict_root(legal_moves_of(game_of(record)));
  const auto report =
      search.run(evaluator, {.visits = record["simulations"].get<std::uint64_t>() + 1, .batch = 1});

  const double margin = 1e-4 * record["scale"].get<double>();
  CHECK(report.counters.max_depth == record["depth"].get<std::uint64_t>());
  CHECK_THAT(report.value, near(record["value"], margin));
  if (options.gumbel) CHECK(report.best_move == record["action"].get<std::uint32_t>());
  for (const auto& move : report.moves) {
    REQUIRE(move.visits == record["visits"][move.move].template get<std::uint64_t>());
    if (move.visits > 0) CHECK_THAT(move.value, near(record["q"][move.move], margin));
    if (options.gumbel) CHECK_THAT(move.policy, near(record["action_weights"][move.move], 1e-3));
  }
}

TEST_CASE("rewards, discounts and chance give the visit counts of mctx") {
  const std::string policy =
      GENERATE("muzero_policy", "gumbel_muzero_policy", "stochastic_muzero_policy");
  int cases = 0;
  for (const auto& record : json_lines(HORNBEAM_SOURCE_DIR "/tests/unit/search/mctx/cases.jsonl")) {
    if (record["policy"] != policy) continue;
    INFO(policy << ", case " << cases++);
    const bool varies = record["discount_varies"];  // Only a model has a discount for each move.
    if (!varies) check_search(record, game_of(record), RewardedEvaluator{});
    check_search(record, LatentGame{game_of(record)}, LatentEvaluator{varies});
  }
  CHECK(cases == 16);
}

}  // namespace
}  // namespace muzero
