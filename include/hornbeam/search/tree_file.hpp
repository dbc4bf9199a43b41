#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include "hornbeam/search/checked_file.hpp"
#include "hornbeam/search/search.hpp"
#include "hornbeam/search/tree_records.hpp"

namespace hornbeam {
namespace detail {

inline constexpr FileFormat tree_format{"HORNTREE", 1, "a saved tree"};

/// Tells positions apart: by the game's key, or else by how a few random games go from there.
template <class G>
std::uint64_t identity_of(const G& position) {
  if constexpr (OptsInToKey<G>) return position.transposition_key();
  std::uint64_t identity = 0;
  Random random(0);
  MoveList<typename G::Move> moves;
  for (int game = 0; game < 32; ++game) {
    G playing = position;
    for (int move = 0; move < 256 && !playing.outcome(); ++move) {
      moves.clear();
      playing.legal_moves(moves);
      identity = combine(identity, 2 * moves.size() + playing.to_move());
      playing.play(moves[random.below(moves.size())]);
    }
    identity = mix(identity);
  }
  return identity;
}

/// Calls `check(number, what it is called if it differs)` for all that a file must agree with.
template <class G, class Priors, class Check>
void describe_search(const G& position, const SearchOptions& options, std::uint64_t fingerprint,
                     Check check) {
  check(sizeof(typename G::Move), "another game");
  check(sizeof(ValueOf<G>), "another game");
  check(identity_of(position), "another position");
  check(fingerprint, "another network, or other settings of it");
  check(sizeof(typename Priors::Bits), "another storage of priors");
  check(options.payload_bytes, "another payload_bytes");
  check(options.proofs != Proofs::none, "another setting of proofs");
  check(options.twofold_draws, "another setting of twofold_draws");
  check(options.recompute.has_value(), "another setting of recompute");
  const Recompute given = options.recompute.value_or(Recompute{});
  check(given.transpositions, "another setting of transpositions");
  for (const float size : {given.value_weighting, given.noise_pruning, given.uncertainty,
                           given.max_weight, given.subtree_bias}) {
    check(std::bit_cast<std::uint32_t>(size), "another setting of recompute");
  }
}

}  // namespace detail

/// Writes the tree, but not those that `take_back` would return to. A file of that name is replaced
/// only once the new one is whole.
template <class G, class Rule, class Priors>
void save_tree(Search<G, Rule, Priors>& search, const std::filesystem::path& path) {
  auto& core = detail::SearchAccess::core(search);
  detail::FileWriter file(path, detail::tree_format);
  if (!search.idle()) file.fail("a batch is out. Apply or drop it first.");
  if (!detail::is_body(core.root_link())) file.fail("nothing has been searched");
  detail::describe_search<G, Priors>(core.position, core.options, core.evaluator.fingerprint,
                                     [&](std::uint64_t number, const char*) { file.put(number); });
  while (core.tree.has_summaries() && core.tree.recycle_one() > 0) {
  }
  detail::TreeWriter<G, Rule, Priors>(core, file).write();
  file.finish();
}

/// Gives a search the tree that was saved for its position with this evaluator, and the place in
/// the random numbers. Its options, rule and values stay. Any other file is refused with its name
/// and the cause, and then nothing changes.
template <class G, class Rule, class Priors, class E>
void load_tree(Search<G, Rule, Priors>& search, const std::filesystem::path& path,
               const E& evaluator) {
  const auto& present = detail::SearchAccess::core(search);
  detail::FileReader file(path, detail::tree_format);
  if (!search.idle()) file.fail("a batch is out. Apply or drop it first.");
  const std::uint64_t fingerprint = detail::fingerprint_of(evaluator);
  detail::describe_search<G, Priors>(present.position, present.options, fingerprint,
                                     [&](std::uint64_t number, const char* other) {
                                       if (file.get<std::uint64_t>() != number)
                                         file.fail(std::string("it was saved for ") + other);
                                     });
  Search<G, Rule, Priors> loaded(present.position, present.options, present.rule);
  auto& core = detail::SearchAccess::core(loaded);
  core.values = present.values;
  core.allowed = present.allowed;
  core.evaluator = detail::evaluator_id_of(detail::borrow<G>(evaluator));
  detail::TreeReader<G, Rule, Priors>(core, file).read();
  file.finish();
  search = std::move(loaded);
}

}  // namespace hornbeam
