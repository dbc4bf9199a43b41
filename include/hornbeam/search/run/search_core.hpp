#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "hornbeam/search/playout/playouts.hpp"
#include "hornbeam/search/run/search_state.hpp"
#include "hornbeam/search/tree/recycler.hpp"

namespace hornbeam::detail {

/// A search's state, and all that happens to it while no batch is out: a new root, a move taken
/// back, recycling. The batches that are out share it, so that one may outlive its search.
template <class G, class Rule, class Storage>
class SearchCore : public SearchState<G, Rule, Storage> {
 public:
  using State = SearchState<G, Rule, Storage>;
  using Move = typename G::Move;
  using Edge = typename State::Edge;
  using Tree = typename State::Tree;
  using State::options;
  using State::position;
  using State::State;
  using State::tree;

  Pool<Playouts<State>> gathers;

  [[nodiscard]] Index root_link() const { return tree.root().link.load(acquire); }
  ThreadAllocator& allocator() { return paths_.allocator; }

  [[nodiscard]] bool built_by_another(EvaluatorId given) const {
    return (is_node(root_link()) ? this->evaluator : inherited_evaluator_.value_or(given)) != given;
  }

  void restart() {
    earlier_.clear();
    clear_tree();
    root_changed();
  }

  void advance(Move move) {
    Earlier earlier{options.kept_moves > 0 ? std::optional(position) : std::nullopt, tree.root(),
                    move, this->root_was_observed};
    position.play(move);
    ++this->ply;
    most_visits_ = std::max(most_visits_, earlier.root.counts().visits());
    Edge* child = find_child(earlier.root, move);
    const bool keeps = child != nullptr && can_be_root(*child);
    // Without recycling, a tree that lives at its budget slowly fragments. When little would be
    // kept anyway, an empty arena is worth more.
    const bool stuck = tree.full() && !options.recycle;
    const bool fragmented = stuck && (!keeps || child->counts().visits() < most_visits_ / 4);
    if (is_node(root_link())) inherited_evaluator_ = this->evaluator;
    set_root(keeps ? *child : Tree::blank_edge());
    if (keeps) child->link.store(link_state::open, relaxed);
    earlier_.push_back(std::move(earlier));
    forget_moves_beyond(options.kept_moves);
    if (stuck) drop_kept_trees();
    if (fragmented || (!keeps && earlier_.empty())) clear_tree();
    try {
      tell_methods(hook::Advanced<State>{});
    } catch (...) {  // From a rule's back-up, which has left the tree half corrected.
      restart();
      throw;
    }
    root_changed();
  }

  bool take_back() {
    if (earlier_.empty()) return false;
    Earlier earlier = std::move(earlier_.back());
    earlier_.pop_back();
    position = std::move(*earlier.position);
    --this->ply;
    this->root_was_observed = earlier.root_was_observed;
    Edge* child = graft(tree.root(), earlier.root, earlier.move);
    set_root(earlier.root);
    root_changed();
    if (child != nullptr) {  // Last, since a rule's back-up may throw.
      tell_methods(hook::TakenBack<State>{*child, tree.node(child->link.load(relaxed))});
    }
    return true;
  }

  void forget_moves_beyond(std::size_t kept) {
    for (; earlier_.size() > kept; earlier_.pop_front()) drop_tree(earlier_.front().root);
  }

  /// Returns whether there is room again. If not, a later call goes on where this one stopped.
  template <class Interrupted>
  bool recycle(Interrupted interrupted, bool thorough = false) {
    drop_kept_trees();
    using Progress = typename Recycler<Tree>::Progress;
    Progress progress = Progress::working;
    while (progress == Progress::working && !interrupted()) {
      progress = recycler_.step(tree, options.memory_bytes, thorough);
    }
    if (progress == Progress::done) tree.forget_full();
    return progress == Progress::done;
  }

  void clear_tree() {
    tree.clear(options.payload_bytes);
    tree.arena().set_budget(options.memory_bytes);
    tell_methods(hook::TreeCleared<State>{});
    gathers.for_each([](auto& playouts) { playouts.forget_memory(); });
    for (Earlier& earlier : earlier_) earlier.root = Tree::blank_edge();
    allocator() = {};
    recycler_ = {};
    inherited_evaluator_.reset();
    this->from_file = false;
    this->budget.restart(0);
    most_visits_ = 0;
  }

  void rule_changed() {
    if (State::rule_shapes_values()) drop_kept_trees();
    tell_methods(hook::RuleChanged<State>{});
  }

  void reset_counters() {
    gathers.for_each([](auto& playouts) { playouts.totals.store({}); });
  }

  /// After any change to the root or to the options.
  void prepare_root() {
    if (this->evaluation_seed != this->seed()) this->evaluation_seed = 0;
    MoveList<Move> moves;
    const bool ended = position.outcome().has_value();
    if (!ended || options.play_on) position.legal_moves(moves);
    this->game_over = ended && moves.empty();
    this->budget.restart(tree.root().counts().visits());
    this->first_wave = 1;
    this->root_moves.by_rank.clear();
    tell_methods(hook::RootChanged<State>{});
    if (is_node(root_link()) && !this->game_over) {
      tell_methods(hook::RootReady<State>{tree.node(root_link()), moves});
    }
  }

 private:
  /// A root that `take_back` can return to. Its move's subtree is with the next root.
  struct Earlier {
    std::optional<G> position;
    Edge root;
    Move move;
    bool root_was_observed;
  };

  template <class Event>
  bool tell_methods(const Event& event) {
    methods_.read_options();
    return methods_.call(event);
  }

  void root_changed() {
    ++this->version;
    this->root_moves = {};
    recycler_.root_changed();
    reset_counters();
    prepare_root();
  }

  /// A position may have had more visits than the move that led to it.
  void set_root(Edge edge) {
    if (const Index link = edge.link.load(relaxed); is_node(link)) {
      std::uint64_t visits = 1;
      tree.for_each_child(tree.node(link),
                          [&](Edge& child, auto, auto) { visits += child.counts().visits(); });
      visits = std::clamp<std::uint64_t>(visits, edge.counts().visits(), max_visits);
      edge.count_visits(visits - edge.counts().visits(), 0);
    }
    const std::uint32_t clock = tree.clock();
    tree.set_root(edge);
    tree.set_clock(clock);
  }

  void drop_tree(Edge& root) {
    if (const Index link = root.link.load(relaxed); is_node(link)) tree.retire(link);
    root = Tree::blank_edge();
  }

  void drop_kept_trees() {
    for (Earlier& earlier : earlier_) drop_tree(earlier.root);
  }

  Edge* find_child(const Edge& parent, Move move) {
    Edge* found = nullptr;
    if (const Index link = parent.link.load(relaxed); is_node(link)) {
      tree.for_each_child(tree.node(link), [&](Edge& child, auto, auto) {
        if (child.move == move) found = &child;
      });
    }
    return found;
  }

  bool can_be_root(const Edge& edge) {
    const Index link = edge.link.load(relaxed);
    return is_node(link) && !tell_methods(hook::RefuseRoot<State>{tree.node(link)});
  }

  /// Hangs a subtree under its parent again. The move gets the value that was found since they
  /// parted, but not the visits: those would make it the best move, however bad it was. Returns
  /// the move's edge, or null if the subtree was of no use.
  Edge* graft(Edge& subtree, Edge& parent, Move move) {
    const Index parent_link = parent.link.load(relaxed);
    const Index link = subtree.link.load(relaxed);
    if (!is_node(link) || !is_node(parent_link)) {
      drop_tree(subtree);
      return nullptr;
    }
    MoveList<Move> moves;
    position.legal_moves(moves);
    if (find_child(parent, move) == nullptr) {
      tree.open_all_of_root(tree.node(parent_link), moves, allocator());
    }
    Edge& child = *find_child(parent, move);
    if (child.link.load(relaxed) != link_state::open || !prepare_for_graft(child)) {
      drop_tree(subtree);
      return nullptr;
    }
    subtree.set_transition(child.transition());
    const int player = parent.counts().player();
    const std::uint64_t visits = child.counts().visits();
    const std::uint64_t kept = std::max<std::uint64_t>(visits, 1);
    parent.add_visits(this->value_for(player, subtree), kept, 0);
    parent.remove_visits(this->value_for(player, child), visits);
    child.count_word.store(subtree.counts().word - subtree.counts().visits() + kept, relaxed);
    child.means = subtree.means;
    child.link.store(link, relaxed);
    return &child;
  }

  /// Gives a move of the root its reward, if it was never tried. Returns whether a subtree may hang
  /// there. A root is searched even where its game is over, which its parent must not learn.
  bool prepare_for_graft(Edge& child) {
    G after = position;
    const ValueOf<G> reward = play_for_reward(after, child.move);
    if (child.counts().visits() == 0) {
      // Only the evaluator knows what a learned move does. A bad reward is for a playout to report.
      if (OptsInToDynamics<G> || (OptsInToRewards<G> && !is_in_range(this->values, reward, 0)))
        return false;
      child.set_transition(transition_to(after, reward, this->values));
    }
    return !after.outcome();
  }

  Paths<State> paths_{*this};  ///< It sends no playouts, but has memory for the methods.
  typename State::Methods methods_{paths_};
  std::deque<Earlier> earlier_;
  std::optional<EvaluatorId> inherited_evaluator_;  ///< Of what earlier roots left in the arena.
  Recycler<Tree> recycler_;
  std::uint32_t most_visits_ = 0;  ///< That a root has had since the tree was last empty.
};

}  // namespace hornbeam::detail
