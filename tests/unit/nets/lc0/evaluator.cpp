#include "hornbeam/nets/lc0/evaluator.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "hornbeam/eval/evaluate.hpp"

#include "helpers.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/random_lc0.hpp"

namespace evaluation {

using namespace hornbeam;
using chess::Position;
using chess::start_fen;
using lc0::HistoryFill;

static_assert(BatchEvaluator<lc0::Evaluator, Position>);

lc0::Evaluator random_evaluator(const bench::Lc0Shape& shape = {},
                                const nn::Backend& backend = backends::exact_cpu(),
                                const lc0::EvaluatorOptions& options = {}) {
  const Scratch scratch;
  bench::random_lc0(shape).write_gzip(scratch / "net.pb.gz");
  return {lc0::load(scratch / "net.pb.gz"), backend, options};
}

lc0::Evaluator evaluator_with(const lc0::EvaluatorOptions& options) {
  return random_evaluator({}, backends::exact_cpu(), options);
}

std::uint64_t key_of(const lc0::Evaluator& evaluator, const Position& position) {
  MoveList<chess::Move> moves;
  position.legal_moves(moves);
  detail::Rows<Position> rows;
  auto answer = detail::Answer::later;
  return evaluator.cache_key({position, rows.push(moves, 0), {}, answer});
}

std::array<chess::Bitboard, 112> planes_of(const Position& position, int format, HistoryFill fill) {
  std::array<chess::Bitboard, 112> planes{};
  lc0::detail::encode(position, lc0::detail::input_format(format), fill, planes);
  return planes;
}

/// The number of history slots that hold a position.
int slots(const Position& position, int format, HistoryFill fill = HistoryFill::fen_only) {
  const auto planes = planes_of(position, format, fill);
  int count = 0;
  for (int slot = 0; slot < 8; ++slot) count += planes[13 * slot + 5] != 0 ? 1 : 0;
  return count;
}

TEST_CASE("moves are numbered as Lc0 numbers them") {
  const auto index = [](std::string_view fen, std::string_view move) {
    const Position position = chess::parse_fen(fen);
    return lc0::policy_index(position, parse_move(position, move));
  };
  CHECK(index(start_fen, "e2e4") == 322);
  CHECK(index("4k3/4p3/8/8/8/8/8/4K3 b", "e7e5") == 322);
  CHECK(index("4k3/8/8/8/8/8/8/4K2R w K", "O-O") == 103);
  CHECK(index("8/P6P/8/8/8/8/8/K1k5 w", "a7a8q") == 1792);
  CHECK(index("8/P6P/8/8/8/8/8/K1k5 w", "h7h8b") == 1857);
  CHECK(index("8/P6P/8/8/8/8/8/K1k5 w", "a7a8n") == index("8/R7/8/8/8/8/8/K1k5 w", "a7a8"));

  std::set<int> places;
  for (const auto move : lc0::detail::policy_moves()) {
    places.insert(64 * lc0::detail::convolutional_plane(move) + move.from);
  }
  CHECK(places.size() == 1858);
}

TEST_CASE("missing history is filled as the option says") {
  const Position standard = position_after(start_fen, "Nf3");
  const Position bare = position_after("4k3/8/8/8/8/8/4P3/4K3 w - - 9 30", "Kd1");
  const Position marked = position_after("4k3/8/8/8/4P3/8/8/4K3 b - e3");
  CHECK(slots(standard, 1) == 2);
  CHECK(slots(standard, 1, HistoryFill::always) == 8);
  CHECK(slots(bare, 1) == 8);
  CHECK(slots(bare, 1, HistoryFill::no) == 2);
  CHECK(slots(marked, 1, HistoryFill::no) == 2);
  CHECK(planes_of(marked, 1, HistoryFill::no)[13 + 6] == chess::Bitboard{1} << 52);
  CHECK(slots(marked, 3, HistoryFill::always) == 1);
  CHECK(slots(bare, 3) == 8);
  CHECK(slots(bare, 5) == 1);
}

TEST_CASE("a result depends on neither its row nor the back end") {
  const std::vector<Position> positions{Position{}, position_after(start_fen, "e4 a6 e5 d5"),
                                        position_after("8/8/8/8/8/1k6/6p1/K4R2 b - - 7 60")};
  for (const bool attention : {false, true}) {
    const bench::Lc0Shape shape{.attention = attention, .input_format = 4};
    const lc0::Evaluator cpu = random_evaluator(shape);
    const auto together = evaluate<Position>(cpu, positions);
    const auto exact =
        evaluate<Position>(random_evaluator(shape, backends::reference()), positions);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      CHECK(evaluate<Position>(cpu, {positions[i]})[0].priors == together[i].priors);
      CHECK_THAT(together[i].value.draw, near(exact[i].value.draw, 1e-4));
      for (std::size_t m = 0; m < exact[i].priors.size(); ++m) {
        CHECK_THAT(together[i].priors[m], near(exact[i].priors[m], 1e-4));
      }
    }
  }
}

TEST_CASE("the policy temperature divides the logits") {
  const lc0::Evaluator raw = random_evaluator();
  const auto cold = evaluate<Position>(raw, {Position{}})[0].priors;
  const auto warm =
      evaluate<Position>(evaluator_with({.policy_temperature = 2}), {Position{}})[0].priors;
  REQUIRE(std::abs(cold[0] / cold[1] - 1) > 0.01);
  CHECK_THAT(warm[0] / warm[1], near(std::sqrt(cold[0] / cold[1]), 1e-5));
  for (const float bad : {0.0f, -1.0f, NAN}) {
    CHECK_THROWS_WITH(evaluator_with({.policy_temperature = bad}), mentions("must be above 0"));
  }
}

TEST_CASE("the fingerprint follows the weights and the options") {
  const lc0::Evaluator evaluator = random_evaluator();
  CHECK(random_evaluator().fingerprint() == evaluator.fingerprint());
  const std::set<std::uint64_t> prints{
      evaluator.fingerprint(), random_evaluator({.seed = 2}).fingerprint(),
      evaluator_with({.policy_temperature = 1.359f}).fingerprint(),
      evaluator_with({.history_fill = HistoryFill::no}).fingerprint(),
      evaluator_with({.loose_cache = true}).fingerprint()};
  CHECK(prints.size() == 5);
}

TEST_CASE("the cache key is equal just where the input and the moves are") {
  const lc0::Evaluator exact = random_evaluator();
  const lc0::Evaluator loose = evaluator_with({.loose_cache = true});
  const auto same = [](const lc0::Evaluator& evaluator, const Position& a, const Position& b) {
    return key_of(evaluator, a) == key_of(evaluator, b);
  };
  const Position one = position_after(start_fen, "Nf3 Nf6 Nc3 Nc6");
  const Position other = position_after(start_fen, "Nc3 Nc6 Nf3 Nf6");
  CHECK_FALSE(same(exact, one, other));
  CHECK(same(loose, one, other));
  CHECK(same(random_evaluator({.input_format = 5}), one, other));

  const std::string rest = " e4 e5 d4 d5 a3 a6 h3 h6";
  CHECK(same(exact, position_after(start_fen, "Nf3 Nf6 Nc3 Nc6" + rest),
             position_after(start_fen, "Nc3 Nc6 Nf3 Nf6" + rest)));

  const Position fresh = position_after("4k3/8/8/8/8/8/8/R3K3 w - - 0 1");
  const Position late = position_after("4k3/8/8/8/8/8/8/R3K3 w - - 99 1");
  CHECK_FALSE(same(exact, fresh, late));
  CHECK(same(loose, fresh, late));
  CHECK_FALSE(same(loose, Position{}, position_after(start_fen, "Nf3 Nf6 Ng1 Ng8")));

  // The planes of format 1 do not show which rook may castle.
  const Position inner = position_after("k7/8/8/8/8/8/8/1K2R2R w E");
  const Position outer = position_after("k7/8/8/8/8/8/8/1K2R2R w H");
  REQUIRE(planes_of(inner, 1, HistoryFill::no) == planes_of(outer, 1, HistoryFill::no));
  CHECK_FALSE(same(exact, inner, outer));
}

}  // namespace evaluation
