#pragma once

#include "hornbeam/io/input_file.hpp"
#include "hornbeam/search/tree_file.hpp"

#include "fuzz/target.hpp"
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

inline std::string with_checksum(std::string_view bytes) {
  const std::uint64_t sum = detail::checksum(0, bytes);
  return std::string(bytes).append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

/// A tree that was accepted must bear all that is done with trees.
inline void use(Search<Maze>& search) {
  const auto report = search.run(guess, {.visits = std::uint64_t{search.root().visits()} + 10});
  save_tree(search, scratch_path());
  // A game's values may have any size, and if their sums have overflowed the file is rightly
  // refused.
  if (!accepts([&] { load_tree(search, scratch_path(), guess); })) return;
  search.advance(report.best_move);
  search.run(guess, {.visits = 5});
}

inline void run(std::string_view bytes) {
  if (bytes.empty()) return;
  Search<Maze> search = search_for(bytes[0]);
  read_as_file(with_checksum(bytes.substr(1)),
               [&](const auto& path) { load_tree(search, path, guess); });
  surely([&] { use(search); });
}

inline Seeds seeds() {
  Seeds all;
  for (const char choice : {'0', '1', '2', '3', '4', '7'}) {
    Search<Maze> search = search_for(choice);
    search.run(guess, {.visits = 12});
    save_tree(search, scratch_path());
    const std::string bytes = detail::read_file(scratch_path());
    all.push_back(choice + bytes.substr(0, bytes.size() - sizeof(std::uint64_t)));
  }
  return all;
}

}  // namespace fuzz::tree
