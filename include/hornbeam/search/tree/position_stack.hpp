#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hornbeam/core/game.hpp"

namespace hornbeam::detail {

/// A cheap hash of the way to a node, which begins with the search's seed and gives the leaf's.
constexpr std::uint64_t hash_path(std::uint64_t path, std::uint32_t rank) {
  return (path + rank + 1) * 0xD1342543DE82EF95;
}

/// Plays moves, and keeps the last one's reward.
template <class G>
class Mover {
 public:
  ValueOf<G> reward{};

 protected:
  void play(G& position, typename G::Move move) {
    if constexpr (OptsInToRewards<G>) {
      reward = position.play(move);
    } else {
      position.play(move);
    }
  }
};

/// A position that follows a depth-first walk of the tree. `enter` plays a move in the position
/// that `parent` marks; `last` promises that the walk will not return to that position.
///
/// This one is for games without undo. It copies only where the walk forks.
template <class G>
class PositionStack : public Mover<G> {
 public:
  using Mark = std::uint32_t;

  /// `version` changes whenever the root does.
  Mark start(const G& root, std::uint64_t /*version*/) {
    put(0, root);
    return 0;
  }

  Mark enter(Mark parent, typename G::Move move, bool last) {
    const Mark mark = last ? parent : parent + 1;
    if (!last) put(mark, positions_[parent]);
    this->play(positions_[mark], move);
    return mark;
  }

  [[nodiscard]] G& at(Mark mark) { return positions_[mark]; }
  void return_to(Mark /*mark*/) {}
  void invalidate() {}

 private:
  void put(Mark mark, const G& position) {
    if (mark < positions_.size()) {
      positions_[mark] = position;
    } else {
      positions_.push_back(position);
    }
  }

  std::vector<G> positions_;
};

/// For games with undo: one position, copied once for each root.
template <OptsInToUndo G>
class PositionStack<G> : public Mover<G> {
 public:
  using Mark = std::uint32_t;

  Mark start(const G& root, std::uint64_t version) {
    if (!position_ || version != version_) {
      position_ = root;
      version_ = version;
      depth_ = 0;
    }
    return_to(0);
    return 0;
  }

  Mark enter(Mark parent, typename G::Move move, bool /*last*/) {
    return_to(parent);
    this->play(*position_, move);
    if (depth_ == played_.size()) played_.emplace_back();
    played_[depth_] = move;
    return ++depth_;
  }

  [[nodiscard]] G& at(Mark /*mark*/) { return *position_; }

  /// After an exception, which may have left a move half played.
  void invalidate() { position_.reset(); }

  void return_to(Mark depth) {
    for (; depth_ > depth; --depth_) detail::undo(*position_, played_[depth_ - 1]);
  }

 private:
  std::optional<G> position_;
  std::uint64_t version_ = 0;
  Mark depth_ = 0;
  std::vector<typename G::Move> played_;  ///< The first `depth_` lead to the position.
};

}  // namespace hornbeam::detail
