#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/run/fault_line.hpp"
#include "hornbeam/search/tree/position_stack.hpp"
#include "hornbeam/search/tree/prefetch.hpp"

namespace hornbeam::detail {

/// Expansion: replays the game along the selected paths, since the tree holds no positions, and
/// gets a value for each leaf. It goes depth first, so a move that many playouts share is played
/// once.
template <class S>
class Expander {
 public:
  using G = typename S::Game;
  using Mark = typename PositionStack<G>::Mark;  ///< Names a position on the stack.

  Expander(Paths<S>& paths, typename S::Methods& methods) : paths_(paths), methods_(methods) {}

  PositionStack<G> positions;        ///< Plays moves, and goes back by `undo` or by copies.
  Mark mark = 0;                     ///< The position that the replay has reached.
  MoveList<typename G::Move> moves;  ///< Its legal moves, once they are needed.

  /// Takes the wave whose root is step `first`. Each leaf is answered now or put into the batch.
  void reach_leaves(std::uint32_t first, BatchState<G>& batch) {
    batch_ = &batch;
    clock_ = search_.tree.clock();
    if (std::exchange(replaying_, true)) positions.invalidate();  // An exception cut it short.
    to_do_.clear();
    to_do_.emplace_back() = {.step = first, .path = search_.seed()};
    while (!to_do_.empty()) {
      // Field by field, since one wide copy of what narrow stores have just written is slow.
      const auto& [step, from, last, path] = to_do_.back();
      const Branch branch{step, from, last, path};
      to_do_.pop_back();
      paths_[branch.step].children > 0 ? pass_through(branch) : end_path(branch);
    }
    replaying_ = false;
  }

  /// The number of leaves that are in the batch.
  [[nodiscard]] std::size_t waiting() const { return waiting_.size(); }
  void forget_waiting() noexcept { waiting_.clear(); }
  [[nodiscard]] std::string line_to_row(std::size_t row) const {
    return row - first_row_ < waiting() ? line_to_step(paths_, waiting_[row - first_row_]) : "";
  }

  /// Once the evaluator has filled the batch's rows, of which ours are contiguous. Each row's
  /// priors are divided by their sum.
  void expand_waiting(Rows<G>& rows, std::span<const float> prior_sums) {
    for (std::size_t i = 0; i < waiting_.size(); ++i) {
      if (i % 16 == 0) methods_.call(hook::WillExpand<S>{std::span(waiting_).subspan(i)});
      expand(paths_[waiting_[i]], rows[first_row_ + i], prior_sums[first_row_ + i]);
    }
  }

  /// Stores an evaluation in the leaf's node, and answers one playout with its value.
  void expand(Step<S>& step, const Result<G>& result, float prior_sum) {
    expand(step, search_.values.of_evaluation(result.value(), step.player), result, prior_sum);
  }
  void expand(Step<S>& step, ValueOf<G> value, const Result<G>& result, float prior_sum) {
    Node& node = search_.tree.node(step.new_link);
    search_.tree.fill(node, result.priors(), prior_sum, search_.values.utility(value, step.player));
    std::ranges::copy(result.payload(), search_.tree.payload(node).begin());
    methods_.call(hook::Evaluated<S>{step, node, value, result});
    paths_.answer(step, value, 1);
    methods_.call(hook::Expanded<S>{step});
    if (step.depth == 0) methods_.call(hook::RootReady<S>{node, result.moves()});
  }

 private:
  /// A step that the replay has yet to take.
  struct Branch {
    std::uint32_t step = 0;
    Mark from = 0;           ///< The position before its move.
    bool last = false;       ///< No other branch will need that position.
    std::uint64_t path = 0;  ///< A hash of the way here, which gives the leaf its random seed.
  };

  const G& play(const Branch& branch) {
    const Step<S>& step = paths_[branch.step];
    mark = step.depth == 0 ? positions.start(search_.position, search_.version)
                           : positions.enter(branch.from, step.edge->move, branch.last);
    return positions.at(mark);
  }

  /// An inner step: makes the edges of its new moves, and queues its children, the first on top.
  void pass_through(const Branch& branch) {
    Step<S>& step = paths_[branch.step];
    const G& position = play(branch);
    methods_.call(hook::Pass<S>{step, position, branch.path});
    if (step.stopped > 0) return take_edge_value(step, step.stopped);
    const std::uint32_t end = step.first_child + step.children;
    if (paths_[end - 1].edge == nullptr) make_edges(step, position);  // New moves come last.
    for (std::uint32_t child = end; child-- > step.first_child;) {
      prefetch_below(paths_[child]);
      to_do_.emplace_back() = {child, mark, child + 1 == end,
                               hash_path(branch.path, paths_[child].rank)};
    }
  }

  /// A node stores priors but no moves, so only here can a rank be turned into a move. If another
  /// thread has opened it since, the next move stands in for it, provided that its prior is equal.
  /// Otherwise, and if the memory is full, the step's edge stays null.
  void make_edges(const Step<S>& step, const G& position) {
    Node& node = search_.tree.node(step.link());
    prefetch_to_write(node);
    list_moves(position);
    for (Step<S>& child : std::span(&paths_[step.first_child], step.children)) {
      if (child.edge != nullptr) continue;
      child.rank = search_.tree.rank_or_equally_probable(node, child.rank);
      child.edge = search_.tree.open_child(node, child.rank, moves, paths_.allocator);
      if (child.edge != nullptr) child.edge->add_virtual_loss(child.in_flight);
    }
  }

  /// The last step of a path. One compare-and-swap decides which playout evaluates a leaf.
  void end_path(const Branch& branch) {
    Step<S>& step = paths_[branch.step];
    Index link = step.link();
    if (step.stopped > 0) return take_edge_value(step, step.stopped);
    // A method that once ended a line early may take that back, and the edge is then a leaf again.
    if (is_terminal(link) && !methods_.call(hook::Reopen<S>{step, link})) {
      take_edge_value(step, step.in_flight);
    } else if ((link == link_state::open || is_terminal(link)) &&
               step.edge->link.compare_exchange(link, link_state::claimed, acquire)) {
      step.new_link = link_state::claimed;
      evaluate_leaf(branch, step, play(branch));
    } else {
      // Another playout has the leaf, or has expanded it since; or the step got no edge.
      paths_.counters.collisions += step.in_flight;
    }
  }

  void take_edge_value(Step<S>& step, std::uint32_t playouts) {
    step.player = static_cast<std::uint8_t>(step.edge->counts().player());
    if (!methods_.call(hook::Stop<S>{step, playouts})) paths_.counters.finished_games += playouts;
    paths_.answer(step, step.edge->value(), playouts);
  }

  /// A leaf that we have claimed. A finished game answers all of its playouts. An evaluation
  /// answers one, and the others are collisions. The root is always evaluated: whether its game is
  /// over was for the caller to decide.
  void evaluate_leaf(const Branch& branch, Step<S>& step, const G& position) try {
    step.player = checked_player(position);
    methods_.call(hook::Claimed<S>{step, position, positions.reward});
    if (const auto outcome = step.depth > 0 ? position.outcome() : std::nullopt) {
      step.new_link = link_state::finished;
      paths_.answer(step, checked_outcome(search_.values, *outcome, step.player), step.in_flight);
      paths_.counters.finished_games += step.in_flight;
      methods_.call(hook::GameOver<S>{step, *outcome});
    } else if (!methods_.call(hook::LeafReached<S>{step, position})) {
      Node* node = make_node(step, position);
      if (node == nullptr) return step.unclaim();
      if (!methods_.call(hook::NodeMade<S>{step, *node, *this})) encode(branch, step);
    }
    paths_.counters.collisions += step.in_flight - std::max<int>(step.answered, 1);
  } catch (const GameFault& fault) {
    throw fault.after(line_to_step(paths_, branch.step));
  }

  /// Null if the memory is full, which is found out before an evaluation is spent on the leaf. The
  /// root always gets room.
  Node* make_node(Step<S>& step, const G& position) {
    list_moves(position);
    if (moves.empty()) throw_no_move();
    paths_.allocator.past_budget = step.depth == 0;
    const Index index = search_.tree.make_node(moves.size(), clock_, paths_.allocator);
    paths_.allocator.past_budget = false;
    if (index != 0) step.new_link = index;
    return index != 0 ? &search_.tree.node(index) : nullptr;
  }

  /// Shows the leaf to the evaluator. A network copies its inputs into a row of the batch, and
  /// answers later. A plain function or a cache answers on the spot, and the row is used again.
  void encode(const Branch& branch, Step<S>& step) {
    const std::size_t row = batch_->rows.size();
    auto answer = Answer::later;
    const Result<G> result =
        batch_->rows.push(moves, search_.tree.payload_bytes(),
                          {&search_.values, step.player, chance_moves(positions.at(mark))});
    methods_.call(hook::WillEncode<S>{step, result.notes()});
    // The evaluator is lent the position, and may play on it if it takes its moves back.
    const Leaf<G> leaf(lend, positions.at(mark), result, {row, step.depth, mix(branch.path)},
                       answer);
    batch_->inputs->encode(leaf);
    leaf.check_restored();
    if (step.depth == 0) search_.set_evaluator(batch_->evaluator);  // The tree is now this one's.
    if (answer == Answer::later) {
      if (waiting_.empty()) first_row_ = row;
      return waiting_.push_back(branch.step);
    }
    expand(step, leaf, check_result<G>(leaf, row));
    batch_->rows.truncate(row);
    ++(answer == Answer::now ? paths_.counters.evaluations : paths_.counters.cache_hits);
  }

  /// A large wave has pushed its own edges out of the processor's cache. Fetches the move of this
  /// step, and that of its first child.
  void prefetch_below(const Step<S>& step) {
    const auto* below = step.children > 0 ? paths_[step.first_child].edge : nullptr;
    if (step.edge != nullptr) prefetch(&step.edge->link, 8);
    if (below != nullptr) prefetch(&below->link, 8);
  }

  void list_moves(const G& position) {
    moves.clear();
    position.legal_moves(moves);
  }

  Paths<S>& paths_;
  typename S::Methods& methods_;
  S& search_ = paths_.search;
  BatchState<G>* batch_ = nullptr;
  std::vector<Branch> to_do_;
  std::vector<std::uint32_t> waiting_;  ///< The steps whose leaves are in the batch.
  std::size_t first_row_ = 0;
  std::uint32_t clock_ = 0;  ///< Dates the new nodes, for when the memory runs out.
  bool replaying_ = false;
};

}  // namespace hornbeam::detail
