#pragma once

#include "hornbeam/io/input_file.hpp"
#include "hornbeam/search/tree_file.hpp"

#include "fuzz/target.hpp"
#include "support/synthetic_returns.hpp"
#include "unit/search/maze.hpp"

/// Saved trees. The first byte chooses the search's options, and the checksum is added to the rest.
namespace fuzz::tree {

inline Search<Maze> search_for(char choice) {
  SearchOptions options{.memory_bytes = 1 << 18};
  if ((choice & 1) != 0) options.proofs = Proofs::shortest;
  if ((choice & 2) != 0) options.recompute = all_methods;
  if ((choice & 4) != 0) options.gumbel.emplace();
  options.twofold_draws = (choice & 1) != 0;
  options.payload_bytes = (choice & 4) != 0 ? 2 : 0;
  return Search<Maze>({.rooms = 12, .last_move = 30, .endings = 20}, options);
}

/// With rewards and chance.
inline Search<RewardedGame> rewarded_search_for(char choice) {
  SearchOptions options{.memory_bytes = 1 << 18};
  if ((choice & 2) != 0) options.recompute = Recompute{.transpositions = true};
  if ((choice & 4) != 0) options.gumbel.emplace();
  return Search<RewardedGame>({1, {.outcomes = 5, .players = 2, .horizon = 4, .states = 9}},
                              options);
}

/// Calls `work(search, evaluator)`.
template <class Work>
void with_search(char choice, Work work) {
  if ((choice & 8) == 0) return work(search_for(choice), guess);
  work(rewarded_search_for(choice), UniformEvaluator{});
}

inline std::string with_checksum(std::string_view bytes) {
  const std::uint64_t sum = detail::checksum(0, bytes);
  return std::string(bytes).append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

/// A tree that was accepted must bear all that is done with trees.
template <class G, class E>
void use(Search<G>& search, const E& evaluator) {
  const auto report = search.run(evaluator, {.visits = std::uint64_t{search.root().visits()} + 10});
  save_tree(search, scratch_path());
  // A game's values may have any size, and if their sums have overflowed the file is rightly
  // refused.
  if (!accepts([&] { load_tree(search, scratch_path(), evaluator); })) return;
  search.advance(report.best_move);
  search.run(evaluator, {.visits = 5});
}

inline void run(std::string_view bytes) {
  if (bytes.empty()) return;
  with_search(bytes[0], [&](auto search, const auto& evaluator) {
    read_as_file(with_checksum(bytes.substr(1)),
                 [&](const auto& path) { load_tree(search, path, evaluator); });
    surely([&] { use(search, evaluator); });
  });
}

inline Seeds seeds() {
  Seeds all;
  for (const char choice : {'0', '1', '2', '3', '4', '7', '8', '>'}) {
    with_search(choice, [](auto search, const auto& evaluator) {
      search.run(evaluator, {.visits = 12});
      save_tree(search, scratch_path());
    });
    const std::string bytes = detail::read_file(scratch_path());
    all.push_back(choice + bytes.substr(0, bytes.size() - sizeof(std::uint64_t)));
  }
  return all;
}

}  // namespace fuzz::tree
