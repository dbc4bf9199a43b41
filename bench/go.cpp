// The rules of Go, and KataGo networks from the file to the outputs.

#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "hornbeam/games/go/sgf.hpp"
#include "hornbeam/nets/katago/evaluator.hpp"
#include "hornbeam/nn/cpu.hpp"

#include "support/katago_writer.hpp"
#include "support/resident_memory.hpp"

namespace {

using namespace hornbeam;

go::Move random_stone(const go::Position& position, Random& random) {
  MoveList<go::Move> moves;
  position.legal_moves(moves);
  return moves[moves.size() == 1 ? 0 : random.below(moves.size() - 1)];
}

/// Random play under superko. It leaves more weak chains, and so more ladders, than real games do.
go::Position random_game(int size, int moves, std::uint64_t seed = 1) {
  go::Position position({.width = size, .height = size});
  Random random(seed);
  for (int i = 0; i < moves; ++i) position.play(random_stone(position, random));
  return position;
}

/// The game in the file HORNBEAM_BENCH_SGF, or else a random one, after so many moves.
go::Position game_after(int moves) {
  const char* record = std::getenv("HORNBEAM_BENCH_SGF");
  if (record == nullptr) return random_game(19, moves);
  go::SgfGame game = go::read_sgf(record).games.front();
  game.rules = go::Rules{};
  return game.position({.moves = static_cast<std::size_t>(moves)});
}

void by_move_number(benchmark::internal::Benchmark* cases) { cases->Arg(20)->Arg(120)->Arg(240); }

/// Times `work` on each child of a position in turn, the move and its undoing included.
template <class Work>
void over_children(benchmark::State& state, Work work) {
  go::Position position = game_after(state.range(0));
  MoveList<go::Move> moves;
  position.legal_moves(moves);
  std::size_t next = 0;
  for ([[maybe_unused]] auto iteration : state) {
    position.play(moves[next]);
    work(position);
    position.undo();
    next = next + 1 == moves.size() ? 0 : next + 1;
  }
}

void go_play_and_undo(benchmark::State& state) {
  over_children(state,
                [](const go::Position& position) { benchmark::DoNotOptimize(position.outcome()); });
}
BENCHMARK(go_play_and_undo)->Apply(by_move_number);

void go_legal_moves(benchmark::State& state) {
  over_children(state, [](const go::Position& position) {
    MoveList<go::Move> moves;
    position.legal_moves(moves);
    benchmark::DoNotOptimize(moves);
  });
}
BENCHMARK(go_legal_moves)->Apply(by_move_number);

void go_transposition_key(benchmark::State& state) {
  over_children(state, [](const go::Position& position) {
    benchmark::DoNotOptimize(position.transposition_key());
  });
}
BENCHMARK(go_transposition_key)->Apply(by_move_number);

void go_score(benchmark::State& state) {
  over_children(state, [](const go::Position& position) {
    benchmark::DoNotOptimize(position.white_margin());
  });
}
BENCHMARK(go_score)->Apply(by_move_number);

void go_ladders(benchmark::State& state) {
  katago::detail::ChainTracker tracker;
  over_children(state, [&](const go::Position& position) {
    const go::detail::Referee& referee = go::detail::Inside::of(position);
    benchmark::DoNotOptimize(tracker.read(referee.board(), referee.ko_point()));
  });
}
BENCHMARK(go_ladders)->Apply(by_move_number);

/// Reading and replaying a record of so many moves.
void go_sgf(benchmark::State& state) {
  const std::string text = go::to_sgf(random_game(19, state.range(0)));
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(go::parse_sgf(text).games.front().position());
  }
}
BENCHMARK(go_sgf)->Arg(300)->Arg(3000)->Unit(benchmark::kMicrosecond);

std::filesystem::path scratch_path() {
  return std::filesystem::temp_directory_path() /
         ("hornbeam-" + std::to_string(std::random_device{}()) + ".bin.gz");
}

/// Random weights in about the shape of g170's 6 blocks of 96 channels.
const katago::Evaluator& small_evaluator() {
  static const katago::Evaluator evaluator = [] {
    const std::filesystem::path path = scratch_path();
    katago_writer::write_gzip(
        path, {.version = 8, .channels = 96, .head_channels = 32, .blocks = "oogogo"});
    katago::Network network = katago::load(path);
    std::filesystem::remove(path);
    return katago::Evaluator{std::move(network), nn::cpu_backend(), katago::options_for_play()};
  }();
  return evaluator;
}

/// One batch, driven as a search drives it.
struct GoBatch {
  explicit GoBatch(std::size_t size) : inputs(small_evaluator().make_inputs(size)) {}

  Leaf<go::Position> leaf(const go::Position& position) {
    MoveList<go::Move> moves;
    position.legal_moves(moves);
    const std::size_t row = rows.size();
    return {position, rows.push(moves, 0), {.row = row, .depth = 1}, answer};
  }

  katago::Evaluator::Inputs inputs;
  detail::Rows<go::Position> rows{};
  detail::Answer answer = detail::Answer::later;
};

void katago_encode(benchmark::State& state) {
  GoBatch batch(1);
  over_children(state, [&](const go::Position& position) {
    small_evaluator().encode(batch.leaf(position), batch.inputs);
    batch.rows.truncate(0);
  });
}
BENCHMARK(katago_encode)->Apply(by_move_number);

void katago_cache_key(benchmark::State& state) {
  GoBatch batch(1);
  over_children(state, [&](const go::Position& position) {
    benchmark::DoNotOptimize(small_evaluator().cache_key(batch.leaf(position)));
    batch.rows.truncate(0);
  });
}
BENCHMARK(katago_cache_key)->Apply(by_move_number);

double cpu_seconds_for(const std::vector<go::Position>& positions, GoBatch& batch,
                       std::size_t rows) {
  const std::clock_t start = std::clock();
  for (const go::Position& position : positions) {
    small_evaluator().encode(batch.leaf(position), batch.inputs);
    if (batch.rows.size() < rows) continue;
    small_evaluator().evaluate(batch.inputs, Results<go::Position>(batch.rows));
    batch.rows.truncate(0);
  }
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// The same 9x9, 13x13 and 19x19 positions one size at a time and shuffled, in turns, in batches of
/// the given size. `shuffled_to_sorted` is the ratio of their times.
void katago_mixed_sizes(benchmark::State& state) {
  std::vector<go::Position> sorted;
  for (const int size : {9, 13, 19}) {
    for (int i = 0; i < 32; ++i) sorted.push_back(random_game(size, size * size / 4, i));
  }
  std::vector<go::Position> shuffled = sorted;
  Random random(1);
  for (std::size_t i = 1; i < shuffled.size(); ++i)
    std::swap(shuffled[i], shuffled[random.below(i + 1)]);

  const auto rows = static_cast<std::size_t>(state.range(0));
  GoBatch batch(rows);
  cpu_seconds_for(sorted, batch, rows);  // Touches the buffers.
  double sorted_seconds = 0;
  double shuffled_seconds = 0;
  for ([[maybe_unused]] auto iteration : state) {
    sorted_seconds += cpu_seconds_for(sorted, batch, rows);
    shuffled_seconds += cpu_seconds_for(shuffled, batch, rows);
  }
  state.counters["shuffled_to_sorted"] = shuffled_seconds / sorted_seconds;
  state.SetItemsProcessed(2 * state.iterations() * std::ssize(sorted));
}
BENCHMARK(katago_mixed_sizes)->Arg(4)->Arg(16)->Iterations(8)->Unit(benchmark::kMillisecond);

/// Loads random nested bottlenecks of full size, from the file to an evaluator on the CPU back end.
/// The peak should be no more than `packed_MB` and `file_MB` together; both `peak_MB` and
/// `packed_MB` are resident memory above what the process held before. Set HORNBEAM_KEEP_KATAGO to
/// a path, to keep the file there and to reuse it.
void katago_load_28x512(benchmark::State& state) {
  const char* kept = std::getenv("HORNBEAM_KEEP_KATAGO");
  const std::filesystem::path path = kept != nullptr ? kept : scratch_path();
  if (!std::filesystem::exists(path)) {
    katago_writer::write_gzip(
        path, {.channels = 512, .head_channels = 64, .blocks = "nnNnnNnnNnnNnnNnnNnnNnnNnnNn"});
  }
  const double before = bench::settled_megabytes();
  bench::forget_peak_memory();
  std::optional<katago::Evaluator> evaluator;
  for ([[maybe_unused]] auto iteration : state)
    evaluator.emplace(katago::load(path), nn::cpu_backend());

  state.counters["peak_MB"] = bench::status_megabytes("VmHWM:") - before;
  state.counters["packed_MB"] = bench::settled_megabytes() - before;
  state.counters["file_MB"] = static_cast<double>(std::filesystem::file_size(path)) / (1 << 20);
  state.SetLabel(evaluator->description());
  if (kept == nullptr) std::filesystem::remove(path);
}
BENCHMARK(katago_load_28x512)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
