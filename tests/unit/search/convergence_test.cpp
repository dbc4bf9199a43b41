// The search against the exact values of small games, which naive solvers work out.
#include <algorithm>
#include <map>

#include "worlds.hpp"

namespace convergence {
namespace {

/// Players' returns, by their numbers.
using Scores = std::array<double, 6>;

Scores scores_of(float value, int viewer) {
  return viewer == 0 ? Scores{value, -value} : Scores{-value, value};
}
Scores scores_of(const std::array<float, 6>& value, int /*viewer*/) {
  return {value[0], value[1], value[2], value[3], value[4], value[5]};
}
Scores scores_of(hornbeam::Outcome outcome, int /*viewer*/) {
  return scores_of(outcome.value, outcome.player);
}

/// One step of expectimax and max^n alike. `rest` gives the returns from a later position on.
template <class G, class Rest>
Scores look_ahead(const G& position, double discount, Rest rest) {
  if (const auto outcome = position.outcome()) return scores_of(*outcome, 0);
  std::optional<Scores> best;
  Scores expected{};
  for (const auto move : legal_moves_of(position)) {
    G next = position;
    Scores scores = scores_of(next.play(move), position.player);
    const Scores after = rest(next);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      scores[i] += (next.chance ? 1 : discount) * after[i];
      if (position.chance) expected[i] += position.probability(move) * scores[i];
    }
    if (!best || scores[position.player] > (*best)[position.player]) best = scores;
  }
  return position.chance ? expected : *best;
}

template <class G>
Scores solve(const G& position, double discount) {
  return look_ahead(position, discount, [&](const G& next) { return solve(next, discount); });
}

/// For one player in an endless game of a few states.
double iterate_values(const RewardedGame& start, double discount) {
  std::map<std::pair<std::uint32_t, bool>, Scores> table;
  const auto entry = [&](const RewardedGame& at) -> Scores& {
    return table[{at.state, at.chance}];
  };
  for (std::uint32_t step = 0; step < 200 * start.rules.states; ++step) {
    for (const bool chance : {start.rules.outcomes > 0, false}) {
      const RewardedGame at{step % start.rules.states, start.rules, 0, chance};
      entry(at) = look_ahead(at, discount, entry);
    }
  }
  return entry(start)[0];
}

constexpr std::uint64_t usual_visits = sanitized ? 6000 : 20'000;
/// The mean holds the visits that explored, whose share falls as one over the root of all. The
/// rule explores less than by default, so that a short search will do.
constexpr double margin = sanitized ? 0.1 : 0.06;
constexpr hornbeam::Puct rule{.c_init = 0.4f, .c_factor = 0, .first_play = {.absolute = 1}};

/// Of the best move, for the player to move.
template <class G>
auto searched_value(const G& start, float discount, int threads,
                    const hornbeam::SearchOptions& options = {},
                    std::uint64_t visits = usual_visits) {
  Exact<G> search(start, options, rule);
  search.set_values({.discount = discount});
  const auto report = search.run(hornbeam::RolloutEvaluator{.max_moves = 2},
                                 {.visits = visits, .threads = threads, .batch = 4});
  CHECK(inconsistent_nodes(search, !options.recompute) == 0);
  return report.moves.front().value;
}

TEST_CASE("the search converges to expectimax, for one player and for two") {
  const int threads = GENERATE(1, 8);
  for (const std::uint32_t seed : {1, 2, 3, 4}) {
    const float scale = seed <= 2 ? 0.001f : 5000;
    const int players = 1 + static_cast<int>(seed % 2);
    const RewardedGame start{seed,
                             {.outcomes = 4, .players = players, .scale = scale, .horizon = 3}};
    CAPTURE(threads, seed);
    const hornbeam::SearchOptions graph{.recompute = hornbeam::Recompute{.transpositions = true}};
    CHECK_THAT(searched_value(start, 0.9f, threads, seed == 3 ? graph : hornbeam::SearchOptions{}),
               near(solve(start, 0.9)[0], margin * scale));
  }
}

TEST_CASE("the search converges to max^n, with six players in any order") {
  const int threads = GENERATE(1, 8);
  for (const std::uint32_t seed : {1, 2}) {
    const Crowd start{
        {seed, {.outcomes = seed == 1 ? 0U : 3U, .players = 6, .horizon = seed == 1 ? 5 : 3}}};
    const Scores exact = solve(start, 1);
    // A choice that is nearly level for one player can matter much to another.
    const auto found = searched_value(start, 1, threads, {}, 5 * usual_visits);
    CAPTURE(threads, seed);
    for (std::size_t i = 0; i < found.size(); ++i) CHECK_THAT(found[i], near(exact[i], margin));
  }
}

TEST_CASE("the search converges to value iteration in an endless game") {
  const int threads = GENERATE(1, 8);
  for (const std::uint32_t seed : {1, 2}) {
    const RewardedGame start{seed, {.outcomes = seed == 1 ? 0U : 3U, .states = 11}};
    CAPTURE(threads, seed);
    CHECK_THAT(searched_value(start, 0.5f, threads), near(iterate_values(start, 0.5), margin));
  }
}

/// Backs up the best move, so that a tree which is whole has the exact values.
struct Greatest : hornbeam::Uct {
  static constexpr hornbeam::RuleNeeds needs{.all_moves = true, .variance = true};

  static float back_up(const hornbeam::ParentStats& node) {
    float best = -1e9f;
    for (const auto& child : node.children)
      best = child.visits > 0 ? std::max(best, child.utility) : best;
    return best;
  }

  /// Keeps the sum of the root's playouts, and the variance of its first move.
  void update(const auto& node, const auto& playout) const {
    if (!node.is_root) return;
    *sum += playout.utility;
    *variance = node.variance(node.children.front());
    if (playout.moves.size() > 1 && playout.moves[1].player != -1) *sum = NAN;
  }

  double* sum = nullptr;
  float* variance = nullptr;
};

TEST_CASE("a rule's hooks see rewards, and leave chance events to the probabilities") {
  const RewardedGame start{5, {.outcomes = 4, .scale = 100, .horizon = 1}};
  double sum = 0;
  float variance = 0;
  Search search{start, {}, Greatest{{.c = 100}, &sum, &variance}};
  const auto report = search.run(UniformEvaluator{}, {.visits = 3000});
  CHECK_THAT(report.value, near(solve(start, 1)[0], 0.2));

  double expected_sum = 0;
  for (const auto& move : report.moves)
    expected_sum += move.value * static_cast<double>(move.visits);
  CHECK_THAT(sum / 3000, near(expected_sum / 3000, 0.5));
  double mean = 0;
  double mean_square = 0;
  const auto first = search.root().children().front();
  for (const auto& outcome : first.children()) {
    const double value = outcome.reward() + outcome.value();
    mean += outcome.prior() * value;
    mean_square += outcome.prior() * value * value;
  }
  CHECK_THAT(variance / (mean_square - mean * mean), near(1, 0.02));
}

}  // namespace
}  // namespace convergence
