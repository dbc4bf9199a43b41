#pragma once

#include <cstdint>
#include <span>

#include "hornbeam/core/leaf.hpp"
#include "hornbeam/search/playout/paths.hpp"
#include "hornbeam/search/tree/children.hpp"

// The fixed points at which a method can join the search. A method has an `on(event)` for each that
// it needs. It returns nothing, or a bool: true means that it has dealt with the event, and the
// methods after it in list.hpp are then not called.
namespace hornbeam::detail {

template <class S>
class Selector;
template <class S>
class Expander;
template <class S>
class RootChoice;

namespace hook {

// In a playout, in the order that it meets them.

/// Selection has come to a node. Set `step.stopped` to end playouts here.
template <class S>
struct Enter {
  Step<S>& step;
  Node& node;
};

/// Corrects the snapshot of a node's children, for selection and for reports alike.
template <class S>
struct Describe {
  Children<S>& children;
};

/// Removes the children that these playouts are not to take.
template <class S>
struct Filter {
  Step<S>& step;
  Children<S>& children;
};

/// True: the method has called `selector.select_by` with a rule, in place of the search's.
template <class S>
struct Choose {
  std::uint32_t depth;  ///< Copies, since selecting adds steps and so moves them.
  typename S::StepNotes notes;
  const Children<S>& children;
  Selector<S>& selector;
};

/// The game has been replayed up to a node. Set `step.stopped` to end playouts here.
template <class S>
struct Pass {
  Step<S>& step;
  const typename S::Game& position;
  std::uint64_t path;
};

/// True: the line that a method once ended with this link is to be searched after all.
template <class S>
struct Reopen {
  const Step<S>& step;
  Index link;
};

/// Playouts take the value that their edge has already. True: the method has counted them, and they
/// are not finished games.
template <class S>
struct Stop {
  Step<S>& step;
  std::uint32_t playouts;
};

/// This playout has won a new leaf, and has played the move to it.
template <class S>
struct Claimed {
  Step<S>& step;
  const typename S::Game& position;
  const typename S::Value& reward;
};

/// A new leaf is the end of the game.
template <class S>
struct GameOver {
  Step<S>& step;
  const typename S::Values::Outcome& outcome;
};

/// A new leaf is not. True: the method has answered it and set `step.new_link`.
template <class S>
struct LeafReached {
  Step<S>& step;
  const typename S::Game& position;
};

/// The leaf has an empty node. True: the method has called `expander.expand`, with no evaluator.
template <class S>
struct NodeMade {
  Step<S>& step;
  Node& node;
  Expander<S>& expander;
};

/// The leaf goes to the evaluator with these notes.
template <class S>
struct WillEncode {
  Step<S>& step;
  LeafNotes<typename S::Game>& notes;
};

/// The evaluator has answered these steps' leaves. For prefetching.
template <class S>
struct WillExpand {
  std::span<const std::uint32_t> steps;
};

/// The node has its priors. `value`, which will be backed up, may be changed.
template <class S>
struct Evaluated {
  Step<S>& step;
  Node& node;
  typename S::Value& value;
  const Result<typename S::Game>& result;
};

/// The node is complete, though no other thread can see it yet.
template <class S>
struct Expanded {
  Step<S>& step;
};

/// The root has its node: just now, or from an earlier search.
template <class S>
struct RootReady {
  Node& node;
  std::span<const typename S::Move> moves;
};

/// The back-up has come to the step of this index, and goes on to the earlier ones. For
/// prefetching.
template <class S>
struct WillBackUp {
  std::uint32_t index;
};

/// A leaf's edge has its first value, and is about to get `step.new_link`.
template <class S>
struct Publish {
  Step<S>& step;
  const typename S::Value& value;
};

/// True: the method has added the visits to the edge itself. `value` goes on to the parent.
template <class S>
struct Record {
  Step<S>& step;
  typename S::Value& value;
  std::uint32_t leaving;
};

/// The step's edge is up to date, and its parent's is not yet.
template <class S>
struct BackedUp {
  Step<S>& step;
  typename S::Value& value;
};

// Outside playouts. No batch is out, except during `ChooseMove`.

/// The tree is empty, and takes attachments.
template <class S>
struct TreeCleared {};

/// The root or the options have changed. `RootReady` follows, once the root has a node.
template <class S>
struct RootChanged {};

/// True: this node, to which the move just played has led, is unfit to be the root.
template <class S>
struct RefuseRoot {
  Node& node;
};

/// A move has been played, and its subtree has become the tree.
template <class S>
struct Advanced {};

/// That was undone, and the subtree hangs on its edge again.
template <class S>
struct TakenBack {
  typename S::Edge& edge;
  Node& node;
};

/// The rule may be another than the one that the tree grew under.
template <class S>
struct RuleChanged {};

/// A report is being made. True: the method has called `choice.decide_by` with a rule.
template <class S>
struct ChooseMove {
  RootChoice<S>& choice;
};

}  // namespace hook
}  // namespace hornbeam::detail
