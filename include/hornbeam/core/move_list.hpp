#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace hornbeam {

/// Any number of moves. The first kilobyte of them needs no allocation, so a list is cheap to
/// make on the stack.
template <class Move>
class MoveList {
 public:
  using value_type = Move;

  // Not defaulted: `MoveList<Move> moves{}` would then zero the whole inline buffer.
  MoveList() {}
  MoveList(const MoveList& other) { *this = other; }
  MoveList& operator=(const MoveList& other) {
    if (this == &other) return *this;
    clear();
    std::copy(other.begin(), other.end(), extend(other.size()));
    return *this;
  }

  void push_back(Move move) { *extend(1) = move; }
  void clear() { size_ = 0; }

  /// Adds `count` places for the caller to fill, and returns the first. With `truncate`, a move
  /// generator can ask once for the most it may need and then write without checks.
  Move* extend(std::size_t count) {
    const std::size_t before = size_;  // A local, so that the compiler can follow the size.
    if (before + count > capacity_) [[unlikely]]
      grow(before + count);
    size_ = before + count;
    return data_ + before;
  }
  void truncate(std::size_t size) { size_ = std::min(size_, size); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool contains(Move move) const { return std::find(begin(), end(), move) != end(); }
  [[nodiscard]] const Move* data() const { return data_; }
  [[nodiscard]] const Move* begin() const { return data_; }
  [[nodiscard]] const Move* end() const { return data_ + size_; }
  const Move& operator[](std::size_t index) const { return data_[index]; }

 private:
  static constexpr std::size_t inline_capacity = std::max<std::size_t>(1024 / sizeof(Move), 1);

  [[gnu::noinline]] void grow(std::size_t needed) {
    std::vector<Move> larger(2 * needed);
    std::copy(begin(), end(), larger.begin());
    spilled_.swap(larger);
    data_ = spilled_.data();
    capacity_ = spilled_.size();
  }

  std::array<Move, inline_capacity> inline_;
  std::vector<Move> spilled_;
  Move* data_ = inline_.data();
  std::size_t size_ = 0;
  std::size_t capacity_ = inline_capacity;
};

}  // namespace hornbeam
