// Seeded searches with evaluators that round alike on every machine. Every visit must be the same.
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/go/position.hpp"
#include "hornbeam/hornbeam.hpp"
#include "hornbeam/play/go/rule.hpp"

#include "signature/recorded.hpp"

namespace signature {

/// Two players add 1 to 6 to a sum, and whoever reaches the goal wins. Lines often meet.
struct Race {
  using Move = int;

  int left = 40;
  int player = 0;
  int last = 0;

  [[nodiscard]] int to_move() const { return player; }
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    for (int step = 1; step <= 6 && step <= left; ++step) moves.push_back(step);
  }
  void play(Move step) { left -= step, player ^= 1, last = step; }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    return left > 0 ? std::nullopt : std::optional(hornbeam::Outcome::won_by(player ^ 1));
  }
  [[nodiscard]] std::uint64_t transposition_key() const { return 2 * left + player; }
  [[nodiscard]] std::uint64_t pattern_key() const { return last; }
  static std::string move_text(Move step) { return std::to_string(step); }
};

}  // namespace signature

template <>
struct hornbeam::GameTraits<signature::Race> {
  static constexpr bool transposition_key = true;
  static constexpr bool move_text = true;
  static constexpr bool pattern_key = true;
};

namespace signature {
namespace {

using namespace hornbeam;

/// A multiple of 1/1024 between 0 and 1, so that no arithmetic on it rounds.
float share(Random& random) { return static_cast<float>(1 + random.below(1023)) / 1024; }

void draw(float& value, Random& random) { value = share(random) - 0.5f; }
void draw(Wdl& value, Random& random) {
  value = {share(random) - 0.5f, share(random) / 2, 64 * share(random)};
}
void draw(go::Value& value, Random& random) {
  const float score = 16 * share(random) - 8;
  value = {.win_minus_loss = share(random) - 0.5f,
           .score_mean = score,
           .score_mean_sq = score * score + 16,
           .lead = score,
           .value_error = share(random) / 2,
           .score_error = 2 * share(random)};
}

/// Batches its leaves as a network does. Its results are hashes of the position.
template <class G>
struct HashEvaluator {
  using Inputs = std::vector<std::uint64_t>;

  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static std::uint64_t cache_key(const Leaf<G>& leaf) {
    return leaf.position().transposition_key();
  }
  static void encode(const Leaf<G>& leaf, Inputs& keys) { keys[leaf.row()] = cache_key(leaf); }
  static void evaluate(Inputs& keys, Results<G> results) {
    for (std::size_t row = 0; row < results.size(); ++row) {
      Random random(keys[row]);
      draw(results[row].value(), random);
      for (float& prior : results[row].priors()) prior = 1 / share(random);
    }
  }
};

/// Of the visits of every node, so that a change deep in the tree shows too.
template <class View>
std::uint64_t hash_of_tree(const View& node, int depth = 8) {
  std::uint64_t hash = node.visits();
  if (depth == 0) return hash;
  for (const View& child : node.children()) {
    hash = Random(hash + hash_of_tree(child, depth - 1)).next();
  }
  return hash;
}

/// Searches, plays the best move, and searches on in the tree that is kept.
template <class G, class Rule, class E>
Json check(const std::string& name, Search<G, Rule> search, const E& evaluator,
           const RunOptions<G>& run) {
  Json found;
  for (int move = 0; move < 2; ++move) {
    const Report<G> report = search.run(evaluator, run);
    found.push_back({{"best", search.position().move_text(report.best_move)},
                     {"tree", std::to_string(hash_of_tree(search.root()))},
                     {"visits", visits_by_move(search.position(), report)}});
    if (search.options().memory_bytes < SearchOptions{}.memory_bytes && move == 0) {
      REQUIRE(report.counters.evaluations * 64 > search.options().memory_bytes);  // It recycled.
    }
    search.advance(report.best_move);
  }
  INFO(name);
  CHECK(found == recorded("exact.json", name, found));
  return found;
}

/// `sharp` is a position in which games end within the search.
template <class G, class Rule>
void check_methods(const std::string& game, const G& start, const G& sharp, const Rule& rule,
                   const Recompute& weighting) {
  std::set<Json> seen;
  const auto with = [&](const char* method, const G& root, SearchOptions options,
                        const RunOptions<G>& run = {.visits = 400}) {
    options.seed = 7;
    const std::string name = game + " " + method;
    const Json found = check(name, Search{root, options, rule}, HashEvaluator<G>{}, run);
    INFO(name << " must differ from the other searches, or it pins nothing");
    CHECK(seen.insert(found).second);
  };
  with("puct, one leaf at a time", start, {}, {.visits = 200, .batch = 1});
  with("puct", start, {});
  with("noise", start, {.noise = {.fraction = 0.25f}});
  with("smart pruning", start, {}, {.visits = 400, .smart_pruning = 1.33f});
  with("repeatable", start, {}, {.visits = 400, .threads = 2, .repeatable = true});
  with("gumbel", start, {.gumbel = Gumbel{.considered = 4}}, {.visits = 100});
  with("puct near the end", sharp, {});
  with("proofs", sharp, {.proofs = Proofs::any});
  with("shortest proofs", sharp, {.proofs = Proofs::shortest});
  with("graph", sharp, {.recompute = Recompute{.transpositions = true}});
  with("weighting", start, {.recompute = weighting});
  with("recycling", start, {.memory_bytes = 128 << 10}, {.visits = 3000});
  check(game + " cache", Search{sharp, {}, rule}, Cached(HashEvaluator<G>{}, 1 << 20),
        {.visits = 400});
}

constexpr Recompute all_weights{
    .value_weighting = 0.25f, .noise_pruning = 0.15f, .uncertainty = 0.25f, .subtree_bias = 0.45f};

TEST_CASE("the signature of a synthetic game") {
  Recompute weighting = all_weights;
  weighting.uncertainty = 0;
  check_methods("race", Race{.left = 400}, Race{.left = 12}, Puct{}, weighting);
  check("race rollouts", Search{Race{}, {.seed = 7}, Uct{}}, RolloutEvaluator{}, {.visits = 400});
}

TEST_CASE("the signature of chess") {
  const chess::Position ending = chess::parse_fen("k7/P6p/1KP5/8/8/8/6P1/8 w - - 0 1");
  check_methods("chess", chess::Position{}, ending, Puct{}, all_weights);
  const chess::Position blocked = chess::parse_fen("k7/p7/P7/8/8/8/8/7K w - - 0 1");
  check("chess twofold draws", Search{blocked, {.twofold_draws = true}},
        HashEvaluator<chess::Position>{}, {.visits = 1000});
}

TEST_CASE("the signature of Go") {
  check_methods("go", go::Position({.width = 7, .height = 7}),
                go::Position({.width = 2, .height = 2, .komi = 0.5f}), go::KatagoPuct{},
                all_weights);
}

}  // namespace
}  // namespace signature
