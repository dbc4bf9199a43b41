#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <vector>

namespace hornbeam::detail {

/// Game numbers as ranges, so that a run of any length takes a few bytes.
class NumberSet {
 public:
  /// The first number of each range, and its last. No two ranges touch.
  [[nodiscard]] const std::map<std::uint64_t, std::uint64_t>& ranges() const { return ranges_; }

  [[nodiscard]] bool contains(std::uint64_t number) const {
    const auto range = first_reaching(number);
    return range != ranges_.end() && range->first <= number;
  }

  void insert(std::uint64_t number) { insert(number, number); }

  void insert(std::uint64_t first, std::uint64_t last) {
    auto range = first_reaching(first == 0 ? 0 : first - 1);
    while (range != ranges_.end() && (range->first <= last || range->first - 1 == last)) {
      first = std::min(first, range->first);
      last = std::max(last, range->second);
      range = ranges_.erase(range);
    }
    ranges_.emplace_hint(range, first, last);
  }

  /// The least number from this one on that is not in the set.
  [[nodiscard]] std::uint64_t next_absent(std::uint64_t number) const {
    return contains(number) ? first_reaching(number)->second + 1 : number;
  }

  [[nodiscard]] std::uint64_t count_within(std::uint64_t first, std::uint64_t last) const {
    std::uint64_t count = 0;
    for (auto at = first_reaching(first); at != ranges_.end() && at->first <= last; ++at) {
      count += std::min(last, at->second) - std::max(first, at->first) + 1;
    }
    return count;
  }

  [[nodiscard]] std::uint64_t count_outside(const NumberSet& other) const {
    std::uint64_t count = 0;
    for (const auto& [first, last] : ranges_) {
      count += last - first + 1 - other.count_within(first, last);
    }
    return count;
  }

 private:
  using Ranges = std::map<std::uint64_t, std::uint64_t>;

  [[nodiscard]] Ranges::const_iterator first_reaching(std::uint64_t number) const {
    const auto after = ranges_.upper_bound(number);
    const bool within = after != ranges_.begin() && std::prev(after)->second >= number;
    return within ? std::prev(after) : after;
  }

  Ranges ranges_;
};

/// The numbers of one chunk, as a sparse bitmap. Games end out of order, so these lie close
/// together but make poor ranges.
struct NumberBitmap {
  /// Pairs: a multiple of 64, and a bit for each of the numbers from there.
  std::vector<std::uint64_t> words{};

  /// No earlier number may be greater.
  void append(std::uint64_t number) {
    const std::uint64_t base = number - number % 64;
    if (words.empty() || words[words.size() - 2] != base) words.insert(words.end(), {base, 0});
    words.back() |= std::uint64_t{1} << number % 64;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t at = 0; at + 1 < words.size(); at += 2) {
      for (std::uint64_t bits = words[at + 1]; bits != 0; bits &= bits - 1) {
        visit(words[at] + std::countr_zero(bits));
      }
    }
  }
};

}  // namespace hornbeam::detail
