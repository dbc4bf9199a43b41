#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "hornbeam/core/game.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/methods/prover.hpp"
#include "hornbeam/search/methods/recomputer.hpp"
#include "hornbeam/search/methods/transposition_table.hpp"

namespace hornbeam::detail {

/// Monte Carlo graph search, as in KataGo: positions with one key share a node. Visits belong to
/// the edges, and values are recomputed from the children.
template <class S>
class GraphSearch {
 public:
  using G = typename S::Game;
  using Value = typename S::Value;

  explicit GraphSearch(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& search) { return search.is_graph(); }

  /// With the number of moves from the root, so that the graph has no cycle, whatever the game.
  static std::uint64_t key_of(const S& search, const G& position, std::uint32_t depth) {
    if constexpr (OptsInToKey<G>) return combine(position.transposition_key(), search.ply + depth);
    return 0;
  }

  void on(const hook::TreeCleared<S>& /*event*/) { table_.attach_to(search_.tree); }

  /// Where other paths have searched a node further than this edge has been told, a playout only
  /// brings back its value.
  void on(const hook::Enter<S>& at) {
    if (at.step.depth == 0 || !table_.of(at.node).shared.load(relaxed)) return;
    const std::uint32_t visits = search_.estimates.of(at.node).visits.load(relaxed);
    const std::uint32_t ahead = visits - std::min(visits, at.step.edge->counts().visits());
    at.step.stopped = std::min<std::uint32_t>(at.step.in_flight, ahead);
  }

  /// Two histories that shared a key may yet part, as under superko. The moves below were then
  /// searched for the other one, and need not be legal in this.
  void on(const hook::Pass<S>& at) {
    Transposition& entry = table_.of(search_.tree.node(at.step.link()));
    const auto path = static_cast<std::uint32_t>(at.path >> 32);
    if (entry.checked_path.load(relaxed) == path) return;
    if (entry.key() == key_of(search_, at.position, at.step.depth)) {
      entry.checked_path.store(path, relaxed);
    } else {
      at.step.stopped = at.step.in_flight;
    }
  }

  bool on(const hook::Stop<S>& at) {
    const bool is_exact = at.step.edge->counts().proven() || at.step.notes.proof.shortening;
    if (is_exact || !is_node(at.step.link())) return false;
    paths_.counters.transpositions += at.playouts;
    return true;
  }

  bool on(const hook::LeafReached<S>& at) {
    leaf_key_ = key_of(search_, at.position, at.step.depth);
    const std::optional<Value> value = link_to_known_node(at.step, leaf_key_);
    if (!value) return false;
    paths_.answer(at.step, *value, 1);
    ++paths_.counters.transpositions;
    return true;
  }

  void on(const hook::NodeMade<S>& at) { table_.of(at.node).set_key(leaf_key_); }

  [[gnu::noinline]] void on(const hook::WillExpand<S>& at) {
    std::array<std::uint64_t, KeyTable::most_paths> keys{};
    const std::size_t count = std::min(keys.size(), at.steps.size());
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = table_.of(search_.tree.node(paths_[at.steps[i]].new_link)).key();
    }
    table_.prefetch_keys(std::span(keys).first(count));
  }

  /// Another path may have come to the same position while this one was being evaluated.
  bool on(const hook::Evaluated<S>& at) {
    const std::optional<Value> value = link_to_known_node(at.step, table_.of(at.node).key());
    if (value) at.value = *value;
    return value.has_value();
  }

  void on(const hook::Expanded<S>& at) {
    if (at.step.depth == 0 || !is_node(at.step.new_link)) return;
    Node& node = search_.tree.node(at.step.new_link);
    if (table_.of(node).slot.load(relaxed) != 0) return;
    table_.insert(at.step.new_link, node, search_.tree.allocating_from(paths_.allocator));
  }

  /// It may be that of another history.
  bool on(const hook::RefuseRoot<S>& at) {
    return table_.of(at.node).key() != key_of(search_, search_.position, 0);
  }

 private:
  /// Returns the node's value, if there is one with this key.
  [[gnu::noinline]] std::optional<Value> link_to_known_node(Step<S>& step, std::uint64_t key) {
    const Index index = step.depth > 0 ? table_.find(key) : 0;
    if (index == 0) return std::nullopt;
    if (is_node(step.new_link)) search_.tree.retire(step.new_link);
    step.new_link = index;
    Node& node = search_.tree.node(index);
    table_.of(node).shared.store(true, relaxed);
    step.notes.proof.recheck = Bounds::of(node).proven();
    if (!step.notes.proof.recheck) return recomputer_.recompute(node, step.player, step.depth);
    const auto* best = Prover(search_).judge(step.player, node).best;
    return best != nullptr ? search_.value_for(step.player, *best) : search_.estimates.of(node).own;
  }

  Paths<S>& paths_;
  S& search_ = paths_.search;
  TranspositionTable& table_ = search_.transpositions;
  Recomputer<S> recomputer_{paths_};
  std::uint64_t leaf_key_ = 0;
};

}  // namespace hornbeam::detail
