#include "games.hpp"
#include "support/json_lines.hpp"

namespace {

void check_against(const nlohmann::json& record, const hornbeam::Report<SyntheticGame>& report) {
  CHECK(report.best_move == record["action"].get<std::uint32_t>());
  CHECK(report.moves.size() == record["legal"].size());
  CHECK(report.counters.max_depth == record["depth"].get<std::uint64_t>());
  CHECK_THAT(report.value, near(record["root_value"], 1e-5));
  for (const auto& move : report.moves) {
    REQUIRE(move.visits == record["visits"][move.move].get<std::uint64_t>());
    if (move.visits > 0) CHECK_THAT(move.value, near(record["q"][move.move], 1e-5));
  }
}

}  // namespace

TEST_CASE("PUCT gives the visit counts of mctx", "[reference]") {
  int cases = 0;
  for (const auto& record : reference_lines("search/mctx-cases.jsonl")) {
    if (record["algorithm"] != "puct") continue;
    INFO(record["id"].get<std::string>());
    const hornbeam::Puct rule{.c_init = record["c_init"],
                              .c_base = record["c_base"],
                              .first_play = {.absolute = record["unvisited_q"].get<float>()}};
    Search<SyntheticGame, hornbeam::Puct, hornbeam::FloatPriors> search(
        {.state = record["root_state"], .actions = record["num_actions"]}, {}, rule);
    const auto report =
        search.run(SyntheticEvaluator{},
                   {.visits = record["simulations"].get<std::uint64_t>() + 1, .batch = 1});

    check_against(record, report);
    ++cases;
  }
  CHECK(cases > 0);
}

TEST_CASE("Gumbel search gives the results of mctx", "[reference]") {
  int cases = 0;
  for (const auto& record : reference_lines("search/mctx-cases.jsonl")) {
    if (record["algorithm"] != "gumbel") continue;
    INFO(record["id"].get<std::string>());
    hornbeam::Gumbel gumbel{.considered = record["max_considered"]};
    for (const std::size_t action : record["legal"])
      gumbel.noise.push_back(record["gumbel"][action]);
    Search<SyntheticGame, hornbeam::Puct, hornbeam::FloatPriors> search(
        {.state = record["root_state"], .actions = record["num_actions"]}, {.gumbel = gumbel});
    const auto report =
        search.run(SyntheticEvaluator{},
                   {.visits = record["simulations"].get<std::uint64_t>() + 1, .batch = 1});

    check_against(record, report);
    for (const auto& move : report.moves) {
      CHECK_THAT(move.policy, near(record["action_weights"][move.move], 1e-4));
    }
    ++cases;
  }
  CHECK(cases > 0);
}
