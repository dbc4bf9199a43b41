#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <unordered_set>

#include "hornbeam/search/file/checked_file.hpp"
#include "hornbeam/search/file/records.hpp"
#include "hornbeam/search/run/search_state.hpp"

namespace hornbeam::detail {

template <class S>
class TreeWriter {
 public:
  TreeWriter(S& search, FileWriter& file) : search_(search), file_(file) {}

  void write() {
    file_.put(search_.version);
    file_.put(search_.ply);
    file_.put(search_.tree.clock() - search_.tree.root().counts().visits());
    if constexpr (OptsInToDynamics<G>)
      file_.put(static_cast<std::uint8_t>(search_.root_was_observed));
    if constexpr (HasReturns<typename S::Values>) file_.put(search_.ranges);
    walk_with_positions(search_, [this](auto& edge, const G& position, std::uint32_t depth) {
      return write_edge(edge, position, depth);
    });
    write_halving(search_.options.gumbel ? search_.halving : Halving{});
  }

 private:
  using G = typename S::Game;

  const Node* write_edge(const typename S::Edge& edge, const G& position, std::uint32_t depth) {
    Index link = edge.link.load(relaxed);
    const bool in_graph = is_node(link) && search_.is_graph();
    const bool foreign = in_graph && search_.transpositions.of(search_.tree.node(link)).key() !=
                                         GraphSearch<S>::key_of(search_, position, depth);
    if (foreign) link = link_state::open;
    const bool known = in_graph && !foreign && !written_.insert(link).second;
    file_.put(static_cast<std::uint16_t>(known ? known_node : std::min<Index>(link, new_node)));
    file_.put(edge.counts().visits());
    file_.put(static_cast<std::uint8_t>(edge.counts().proven() && !foreign));
    for (const double mean : edge.means.fields()) file_.put(mean);
    if constexpr (HasReturns<typename S::Values>) file_.put(edge.transition());
    if constexpr (!std::is_empty_v<typename S::EdgeData>) file_.put(edge.data);
    if (known || !is_node(link)) return nullptr;
    write_node(search_.tree.node(link), position);
    return &search_.tree.node(link);
  }

  void write_node(Node& node, const G& position) {
    const Frontier frontier = node.frontier();
    file_.put(frontier.moves);
    file_.put(node.utility());
    file_.put(Bounds::of(node));
    file_.put(node.birth);
    file_.put_bytes(std::as_bytes(search_.tree.priors(node, frontier.moves)));
    file_.put_bytes(search_.tree.payload(node));
    if (frontier.chance) file_.put(first_outcome(node, position));
    file_.put(frontier.opened);
    search_.tree.for_each_child(node, [&](auto& child, auto, auto) { file_.put(child.move); });
    if (search_.options.recompute) write_estimate(node);
    if constexpr (!std::is_empty_v<typename S::NodeData>) file_.put(search_.rule_data.of(node));
  }

  /// Its place among the legal moves.
  [[nodiscard]] std::uint32_t first_outcome(const Node& node, const G& position) const {
    MoveList<typename G::Move> outcomes;
    position.legal_moves(outcomes);
    std::uint32_t first = node.frontier().next;
    search_.tree.for_each_child(node, [&](auto& child, auto, std::uint32_t rank) {
      if (rank == 0) first = std::ranges::find(outcomes, child.move) - outcomes.begin();
    });
    return first;
  }

  void write_estimate(Node& node) {
    const auto& estimate = search_.estimates.of(node);
    const BiasShare share =
        SubtreeBias<S>::is_on(search_) ? search_.biases.share(node) : BiasShare{};
    const bool shared = search_.is_graph() && search_.transpositions.of(node).shared.load(relaxed);
    const Index bucket = share.slot.load(relaxed);
    file_.put(share.pattern);
    file_.put(estimate.own);
    file_.put(estimate.own_weight);
    file_.put(estimate.weight.load(relaxed));
    file_.put(estimate.utility_sq.load(relaxed));
    file_.put(estimate.visits.load(relaxed));
    file_.put(static_cast<std::uint8_t>(shared));
    file_.put(static_cast<std::uint8_t>(bucket != 0));
    if (bucket == 0) return;
    file_.put(share.given.load(relaxed));
    file_.put(search_.biases.sums(bucket).load(relaxed));
  }

  void write_halving(const Halving& halving) {
    file_.put(halving.root_kept_visits);
    file_.put(static_cast<std::uint32_t>(halving.kept_visits.size()));
    for (const std::uint32_t visits : halving.kept_visits) file_.put(visits);
  }

  S& search_;
  FileWriter& file_;
  std::unordered_set<Index> written_;
};

}  // namespace hornbeam::detail
