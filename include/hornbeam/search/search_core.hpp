#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "hornbeam/search/flight.hpp"
#include "hornbeam/search/recycler.hpp"
#include "hornbeam/search/repetitions.hpp"

namespace hornbeam::detail {

/// A search's state, and all that happens to it while no batch is out. The batches that are out
/// share it, so that one may outlive its search.
template <class G, class Rule, class Priors>
class SearchCore : public Shared<G, Rule, Priors> {
 public:
  using Base = Shared<G, Rule, Priors>;
  using State = typename Base::State;
  using Flight = detail::Flight<G, Rule, Priors>;
  using Move = typename G::Move;
  using Node = typename State::Node;
  using Base::Base;
  using Base::options;
  using Base::position;
  using Base::tree;

  Pool<Flight> flights;
  typename State::Tree::Purse purse;

  [[nodiscard]] Index root_link() const { return tree.root().link.load(acquire); }

  [[nodiscard]] bool built_by_another(EvaluatorId given) const {
    return (is_body(root_link()) ? this->evaluator : inherited_evaluator_.value_or(given)) != given;
  }

  void restart() {
    earlier_.clear();
    clear_tree();
    root_changed();
  }

  void advance(Move move) {
    Earlier earlier{options.kept_moves > 0 ? std::optional(position) : std::nullopt, tree.root(),
                    move};
    position.play(move);
    ++this->ply;
    most_visits_ = std::max(most_visits_, earlier.root.counts().visits());
    Node* child = find_child(earlier.root, move);
    const bool keeps = child != nullptr && can_be_root(*child);
    // Without recycling, a tree that lives at its budget slowly splinters. When little would be
    // kept anyway, an empty arena is worth more.
    const bool stuck = tree.full() && !options.recycle;
    const bool splintered = stuck && (!keeps || child->counts().visits() < most_visits_ / 4);
    if (is_body(root_link())) inherited_evaluator_ = this->evaluator;
    set_root(keeps ? *child : State::Tree::blank_node());
    if (keeps) child->link.store(state::open, relaxed);
    earlier_.push_back(std::move(earlier));
    forget_moves_beyond(options.kept_moves);
    if (stuck) drop_kept_trees();
    if (splintered || (!keeps && earlier_.empty())) clear_tree();
    if constexpr (OptsInToRepetition<G>) {
      const std::uint32_t clock = this->clock();
      if (options.twofold_draws) DrawRevoker<State>(*this, purse).run();
      this->clock_offset += clock - this->clock();
    }
    root_changed();
  }

  bool take_back() {
    if (earlier_.empty()) return false;
    Earlier earlier = std::move(earlier_.back());
    earlier_.pop_back();
    position = std::move(*earlier.position);
    --this->ply;
    graft(tree.root(), earlier.root, earlier.move);
    set_root(earlier.root);
    root_changed();
    return true;
  }

  void forget_moves_beyond(std::size_t kept) {
    for (; earlier_.size() > kept; earlier_.pop_front()) drop_tree(earlier_.front().root);
  }

  /// Returns whether there is room again. If not, a later call goes on where this one stopped.
  template <class Interrupted>
  bool recycle(Interrupted interrupted, bool thorough = false) {
    drop_kept_trees();
    using Progress = typename Recycler<State>::Progress;
    Progress progress = Progress::working;
    while (progress == Progress::working && !interrupted()) {
      progress = recycler_.step(*this, thorough);
    }
    if (progress == Progress::done) tree.forget_full();
    return progress == Progress::done;
  }

  void clear_tree() {
    tree.clear(options.payload_bytes, options.recompute.has_value());
    tree.arena().set_budget(options.memory_bytes);
    flights.for_each([](Flight& flight) { flight.purse() = {}; });
    for (Earlier& earlier : earlier_) earlier.root = State::Tree::blank_node();
    purse = {};
    recycler_ = {};
    inherited_evaluator_.reset();
    this->from_file = false;
    this->tickets.restart(0);
    most_visits_ = 0;
  }

  void reset_counters() {
    flights.for_each([](Flight& flight) { flight.reset_counters(); });
  }

  void prepare_root() {
    if (this->evaluation_seed != this->seed()) this->evaluation_seed = 0;
    MoveList<Move> moves;
    const bool ended = position.outcome().has_value();
    if (!ended || options.play_on) position.legal_moves(moves);
    this->game_over = ended && moves.empty();
    this->tickets.restart(tree.root().counts().visits());
    if (is_body(root_link()) && !this->game_over) {
      Base::prepare_root(tree.body(root_link()), moves, purse);
    }
  }

 private:
  /// A root that `take_back` can return to. Its move's subtree is with the next root.
  struct Earlier {
    std::optional<G> position;
    Node root;
    Move move;
  };

  void root_changed() {
    ++this->version;
    this->allowed.clear();
    this->root_priors.clear();
    recycler_.root_changed();
    reset_counters();
    prepare_root();
  }

  /// A position may have had more visits than the move that led to it.
  void set_root(Node node) {
    if (const Index link = node.link.load(relaxed); is_body(link)) {
      std::uint64_t visits = 1;
      tree.for_each_child(tree.body(link), tree.body(link).frontier(),
                          [&](Node& child, auto, auto) { visits += child.counts().visits(); });
      visits = std::clamp<std::uint64_t>(visits, node.counts().visits(), max_visits);
      node.count_word.add(visits - node.counts().visits(), relaxed);
    }
    this->clock_offset = this->clock() - node.counts().visits();
    tree.set_root(node);
  }

  void drop_tree(Node& root) {
    if (const Index link = root.link.load(relaxed); is_body(link)) tree.retire(link);
    root = State::Tree::blank_node();
  }

  void drop_kept_trees() {
    for (Earlier& earlier : earlier_) drop_tree(earlier.root);
  }

  Node* find_child(const Node& parent, Move move) {
    Node* found = nullptr;
    if (const Index link = parent.link.load(relaxed); is_body(link)) {
      tree.for_each_child(tree.body(link), tree.body(link).frontier(),
                          [&](Node& child, auto, auto) {
                            if (child.move == move) found = &child;
                          });
    }
    return found;
  }

  /// Not one that was never evaluated, because it wins at once; nor one of another history.
  [[nodiscard]] bool can_be_root(const Node& node) const {
    const Index link = node.link.load(relaxed);
    if (!is_body(link)) return false;
    const Body& body = tree.body(link);
    if (body.bounds() == Bounds::win_in_one() && body.frontier().opened == 0) return false;
    return !this->is_graph() || tree.summary(link).key == this->key_of(position, 0);
  }

  /// Hangs a subtree under its parent again. The move gets the value that was found since they
  /// parted, but not the visits: those would make it the best move, however bad it was.
  void graft(Node& subtree, Node& parent, Move move) {
    const Index parent_link = parent.link.load(relaxed);
    const Index link = subtree.link.load(relaxed);
    if (!is_body(link) || !is_body(parent_link)) return drop_tree(subtree);
    MoveList<Move> moves;
    position.legal_moves(moves);
    if (find_child(parent, move) == nullptr) tree.open_all(tree.body(parent_link), moves, purse);
    Node& child = *find_child(parent, move);
    // A root is searched even where its game is over, which its parent must not learn.
    if (child.link.load(relaxed) != state::open || ends_game(move)) return drop_tree(subtree);
    const int player = parent.counts().player();
    const auto seen = [&](const Node& node) {
      return this->values.cross(node.value(), node.counts().player(), player);
    };
    const std::uint64_t visits = child.counts().visits();
    const std::uint64_t kept = std::max<std::uint64_t>(visits, 1);
    parent.record(seen(subtree), kept, 0);
    parent.forget(seen(child), visits);
    child.count_word.store(subtree.counts().word - subtree.counts().visits() + kept, relaxed);
    child.means = subtree.means;
    child.link.store(link, relaxed);
    if (this->proves()) Prover<State>(*this).update(child, tree.body(link));
  }

  [[nodiscard]] bool ends_game(Move move) const {
    G after = position;
    after.play(move);
    return after.outcome().has_value();
  }

  std::deque<Earlier> earlier_;
  std::optional<EvaluatorId> inherited_evaluator_;  ///< Of what earlier roots left in the arena.
  Recycler<State> recycler_;
  std::uint32_t most_visits_ = 0;  ///< That a root has had since the tree was last empty.
};

}  // namespace hornbeam::detail
