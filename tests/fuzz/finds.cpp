// What fuzzing has found, each cut down to its cause.
#include <string>

#include "support/catch.hpp"
#include "support/replaced.hpp"
#include "targets/chunk.hpp"
#include "targets/network.hpp"
#include "targets/tree.hpp"

namespace fuzz {
namespace {

/// Saves a small tree after `spoil` has changed each child of its root.
template <class Spoil>
void check_tree_is_refused(Spoil spoil) {
  Search<Maze> search = tree::search_for('0');
  search.run(guess, {.visits = 5});
  auto& grown = detail::SearchAccess::core(search).tree;
  const auto& root = grown.node(grown.root().link.load(detail::relaxed));
  grown.for_each_child(root, [&](auto& child, auto, auto) { spoil(child); });
  save_tree(search, scratch_path());
  CHECK_THROWS_WITH(load_tree(search, scratch_path(), guess), mentions("damaged"));
}

}  // namespace

TEST_CASE("the numbers of a safetensors header are not cast out of their range") {
  const std::string sound = network::seeds().back();
  const auto refused = [&](const char* part, const char* by, const char* cause) {
    CHECK_THROWS_WITH(network::run(replaced(sound, part, by)), mentions(cause));
  };
  refused("[0,36]", "[1e30,36]", "not a whole number");
  refused("[1,1,3,3]", "[1,1,3,3.5]", "not a whole number");
  refused(R"(width\":2)", R"(width\":4294967298)", "but the game's encoder gives");
  refused("0.5", "1e300", "`g` has a scale that is too large");
}

TEST_CASE("a chunk with negative visits is refused, and an index with half a row is ignored") {
  const Seeds seeds = chunk::seeds();
  detail::Safetensors games = detail::parse_safetensors(seeds.front());
  games.put("move.visits", std::vector<std::int32_t>{5, -1, 5});
  CHECK_THROWS_WITH(detail::chunk_of(games), mentions("negative visits"));
  detail::Safetensors index = detail::parse_safetensors(tightened(seeds.back()));
  index.put("chunks", std::vector<std::uint64_t>(7));
  CHECK(detail::read_index(file_with(serialise(index)), "go").empty());
}

TEST_CASE("a saved tree is refused if a move's count would wrap before the root's") {
  const auto spoil = [](auto& child) { child.count_word.set_bits(max_visits, detail::relaxed); };
  check_tree_is_refused(spoil);
}

TEST_CASE("a saved tree is refused if rescaling its returns would overflow") {
  Search<RewardedGame> search = tree::rewarded_search_for('8');
  search.run(UniformEvaluator{}, {.visits = 1});
  auto& grown = detail::SearchAccess::core(search).tree;
  grown.root().set_value(1e37f);
  save_tree(search, scratch_path());
  CHECK_THROWS_WITH(load_tree(search, scratch_path(), UniformEvaluator{}), mentions("damaged"));
}

}  // namespace fuzz
