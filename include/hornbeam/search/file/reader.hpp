#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "hornbeam/search/file/checked_file.hpp"
#include "hornbeam/search/file/records.hpp"
#include "hornbeam/search/run/search_core.hpp"

namespace hornbeam::detail {

template <class G, class Rule, class Storage>
class TreeReader {
 public:
  using Core = SearchCore<G, Rule, Storage>;

  TreeReader(Core& core, FileReader& file) : core_(core), file_(file) {}

  void read() {
    // A tree that filled its budget must fit into it again.
    core_.allocator().block.exact = true;
    core_.version = file_.get<std::uint64_t>();
    core_.ply = file_.get<std::uint32_t>();
    const auto clock_offset = file_.get<std::uint32_t>();
    if constexpr (OptsInToDynamics<G>) core_.root_was_observed = file_.get<std::uint8_t>() != 0;
    if constexpr (HasReturns<ValuesOf<G>>) read_ranges();
    walk_with_positions(core_, [this](auto& edge, const G& position, std::uint32_t depth) {
      return read_edge(edge, position, depth);
    });
    file_.require(is_node(core_.root_link()) && !core_.tree.root().counts().proven());
    core_.tree.set_clock(clock_offset + core_.tree.root().counts().visits());
    core_.rule_changed();  // It need not be the one that made the file's values.
    core_.prepare_root();
    read_halving();
  }

 private:
  using State = typename Core::State;
  using Value = ValueOf<G>;

  template <class T>
  T get_finite() {
    const T number = file_.get<T>();
    file_.require(is_finite(number));
    return number;
  }

  /// Returns are sums of bounded rewards. Rescaling would overflow on any that are far greater.
  template <class T>
  T get_values() {
    const T values = get_finite<T>();
    for (std::size_t i = 0; i < field_count<T>; ++i)
      file_.require(is_plausible(field_of(values, i)));
    return values;
  }

  static bool is_plausible(float number) {
    return HasReturns<ValuesOf<G>> ? std::abs(number) <= 1e22f : std::isfinite(number);
  }

  void require_room(bool had) const {
    if (!had) file_.fail("the tree is larger than the memory budget");
  }

  const Node* read_edge(typename Core::Edge& edge, const G& position, std::uint32_t depth) {
    const auto kind = file_.get<std::uint16_t>();
    const std::uint64_t visits = file_.get<std::uint32_t>();
    // Only the root's count is kept from wrapping. Others may be ahead of it, but not so far.
    file_.require(depth == 0 || visits <= std::max<std::uint64_t>(
                                              core_.tree.root().counts().visits(), max_visits / 2));
    const std::uint64_t proven = file_.get<std::uint8_t>() != 0 ? Counts::proven_bit : 0;
    const std::uint64_t player = visits > 0 ? checked_player(position) : 0;
    edge.count_word.store(visits | player << Counts::player_shift | proven, relaxed);
    Doubles<Value> means;
    for (double& mean : means) {
      mean = file_.get<double>();
      file_.require(is_plausible(static_cast<float>(mean)));
    }
    edge.means.set_fields(means);
    if constexpr (HasReturns<ValuesOf<G>>) {
      const auto transition = get_finite<Transition<Value>>();
      file_.require(std::abs(transition.discount) <= 1 &&
                    is_in_range(core_.values, transition.reward, 0));
      edge.set_transition(transition);
    }
    if constexpr (!std::is_empty_v<typename State::EdgeData>) read_data(edge.data);
    const bool is_visited_kind = is_terminal(kind) || kind == new_node || kind == known_node;
    file_.require(kind == link_state::open || (is_visited_kind && visits > 0));
    file_.require(kind < new_node || depth == 0 || !position.outcome());
    const std::uint64_t key =
        core_.is_graph() ? GraphSearch<State>::key_of(core_, position, depth) : 0;
    Index link = kind;
    if (kind == known_node) link = core_.is_graph() ? core_.transpositions.find(key) : 0;
    if (kind == new_node) link = read_node(position, key);
    file_.require(link != 0);
    edge.link.store(link, relaxed);
    return kind == new_node ? &core_.tree.node(link) : nullptr;
  }

  Index read_node(const G& position, std::uint64_t key) {
    moves_.clear();
    position.legal_moves(moves_);
    require_same_moves(file_.get<std::uint32_t>() == moves_.size() && !moves_.empty());
    const Index index = core_.tree.make_node(moves_.size(), 0, core_.allocator());
    require_room(index != 0);
    Node& node = core_.tree.node(index);
    const auto utility = get_values<float>();
    file_.get<Bounds>().impose_on(node);
    node.birth = file_.get<std::uint32_t>();
    priors_.resize(moves_.size());
    for (float& prior : priors_) {
      const auto bits = file_.get<typename Storage::Bits>();
      file_.require(bits >= 0 && bits <= Storage::pack(1.001f));
      prior = Storage::unpack(bits);
    }
    core_.tree.fill(node, priors_, 1, utility);
    file_.get_bytes(core_.tree.payload(node));
    if (chance_moves(position)) {
      const auto first = file_.get<std::uint32_t>();
      file_.require(first < priors_.size() && priors_[first] == std::ranges::max(priors_));
      core_.tree.mark_chance(node, first);
    }
    const auto opened = file_.get<std::uint32_t>();
    file_.require(opened <= moves_.size());
    for (std::uint32_t rank = 0; rank < opened; ++rank) {
      const auto* child = core_.tree.open_child(node, rank, moves_, core_.allocator());
      require_room(child != nullptr);
      require_same_moves(child->move == file_.get<typename G::Move>());
    }
    if (core_.options.recompute) read_estimate(node);
    if (core_.is_graph()) add_to_graph(index, key);
    if constexpr (!std::is_empty_v<typename State::NodeData>) read_data(core_.rule_data.of(node));
    return index;
  }

  void read_ranges() {
    for (UtilityRange& range : core_.ranges) {
      const auto least = get_finite<float>();
      const auto most = get_finite<float>();
      if (least > most || core_.values.rescale != Rescale::tree) continue;
      file_.require(is_plausible(least) && is_plausible(most));
      range.include(least);
      range.include(most);
    }
  }

  void require_same_moves(bool same) const {
    if (!same) file_.fail("it was saved for another position or other rules");
  }

  template <class Data>
  void read_data(Data& data) {
    file_.get_bytes(std::as_writable_bytes(std::span(&data, 1)));
  }

  void read_estimate(Node& node) {
    NodeEstimate<Value>& estimate = core_.estimates.of(node);
    const auto pattern = file_.get<std::uint64_t>();
    estimate.own = get_values<Value>();
    estimate.own_weight = get_finite<float>();
    estimate.weight.store(get_finite<float>(), relaxed);
    estimate.utility_sq.store(get_finite<float>(), relaxed);
    estimate.visits.store(file_.get<std::uint32_t>(), relaxed);
    file_.require(estimate.own_weight > 0 && estimate.weight.load(relaxed) > 0 &&
                  estimate.visits.load(relaxed) > 0);
    const bool shared = file_.get<std::uint8_t>() != 0;
    if (core_.is_graph()) core_.transpositions.of(node).shared.store(shared, relaxed);
    const bool has_bucket = file_.get<std::uint8_t>() != 0;
    if (!SubtreeBias<State>::is_on(core_)) return file_.require(!has_bucket);
    BiasShare& share = core_.biases.share(node);
    share.pattern = pattern;
    if (!has_bucket) return;
    auto* sums = core_.biases.join(share, core_.tree.allocating_from(core_.allocator()));
    require_room(sums != nullptr);
    share.given.store(get_finite<Bias>().word(), relaxed);
    sums->store(get_finite<Bias>().word(), relaxed);
  }

  void add_to_graph(Index index, std::uint64_t key) {
    Node& node = core_.tree.node(index);
    core_.transpositions.of(node).set_key(key);
    const auto allocate = core_.tree.allocating_from(core_.allocator());
    require_room(core_.transpositions.insert(index, node, allocate));
  }

  /// So that a sequential halving goes on, rather than starting again.
  void read_halving() {
    const auto kept_visits = file_.get<std::uint64_t>();
    const auto count = file_.get<std::uint32_t>();
    Halving& halving = core_.halving;
    const bool goes_on = count == halving.kept_visits.size();
    if (goes_on) halving.root_kept_visits = kept_visits;
    for (std::uint32_t i = 0; i < count; ++i) {
      const auto kept = file_.get<std::uint32_t>();
      if (goes_on) halving.kept_visits[i] = std::min(halving.kept_visits[i], kept);
    }
  }

  Core& core_;
  FileReader& file_;
  MoveList<typename G::Move> moves_;
  std::vector<float> priors_;
};

}  // namespace hornbeam::detail
