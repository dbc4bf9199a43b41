#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "hornbeam/core/values.hpp"
#include "hornbeam/search/tree/atomic.hpp"

// The running mean of an edge's values, in two layouts.
//
// Means are kept rather than sums, so that a reader never pairs a new sum with an old count and
// sees a value out of range. The price is a tolerated race: two simultaneous back-ups may be
// weighted 1/(n + 2) each, not 1/(n + 1) and 1/(n + 2). All accesses are relaxed: a mean guards no
// other data.
//
// `add(value, visits, count, recount)` takes in so many visits whose mean is `value`. It calls
// `count()` once, to add them to the edge's visits and get the total. After losing a race it calls
// `recount()` for the new total, so that a thread weighs no more for having slept.
namespace hornbeam::detail {

template <class Value>
using Doubles = std::array<double, field_count<Value>>;

/// A double for each field, since a float mean stalls at 2^24 visits.
template <class ValueType>
class DoubleMeans {
 public:
  using Value = ValueType;

  [[nodiscard]] Doubles<Value> fields() const {
    Doubles<Value> fields;
    for (std::size_t i = 0; i < width; ++i) fields[i] = means_[i].load(relaxed);
    return fields;
  }

  void set_fields(const Doubles<Value>& fields) {
    for (std::size_t i = 0; i < width; ++i) means_[i].store(fields[i], relaxed);
  }

  [[nodiscard]] Value value() const {
    return value_of_fields<Value>([this](std::size_t i) { return means_[i].load(relaxed); });
  }

  template <class Count, class Recount>
  void add(const Value& value, double visits, Count count, Recount recount) {
    Doubles<Value> seen = fields();
    double share = visits / count();
    for (std::size_t i = 0; i < width; ++i) {
      while (!means_[i].compare_exchange(seen[i], seen[i] + (field_of(value, i) - seen[i]) * share,
                                         relaxed)) {
        share = visits / recount();
      }
    }
  }

 private:
  static constexpr std::size_t width = field_count<Value>;

  std::array<Atomic<double>, width> means_;
};

/// The three fields of `Wdl` in fixed point, in one word and so under one compare-and-swap. An
/// update is rounded up or down in proportion to its remainder, so that a mean goes on moving when
/// each step is smaller than its last bit.
class PackedWdlMeans {
 public:
  using Value = Wdl;

  [[nodiscard]] Doubles<Wdl> fields() const {
    const std::uint64_t word = word_.load(relaxed);
    return {win.code(word) / win.scale, draw.value(word), length.value(word)};
  }

  void set_fields(const Doubles<Wdl>& fields) {
    word_.store(win.pack(fields[0] * win.scale + 0.5) | draw.pack(fields[1] * draw.scale + 0.5) |
                    length.pack(fields[2] * length.scale + 0.5),
                relaxed);
  }

  [[nodiscard]] Wdl value() const {
    const std::uint64_t word = word_.load(relaxed);
    return {win.value(word), draw.value(word), length.value(word)};
  }

  template <class Count, class Recount>
  void add(const Wdl& value, double visits, Count count, Recount recount) {
    std::uint64_t seen = word_.load(relaxed);
    for (std::uint32_t total = count();; total = recount()) {
      const double share = visits / total;
      // The multiples of the golden ratio spread evenly over (0, 1), and a search repeats exactly.
      const double dither = static_cast<std::uint32_t>(total * 0x9E3779B9U) * 0x1p-32;
      const std::uint64_t moved = win.moved(seen, value.win_minus_loss, share, dither) |
                                  draw.moved(seen, value.draw, share, dither) |
                                  length.moved(seen, value.moves_left, share, dither);
      if (word_.compare_exchange(seen, moved, relaxed)) return;
    }
  }

 private:
  /// Some bits of the word, which hold the value times `scale`, from `least` up.
  struct Field {
    int shift;
    int bits;
    double scale;
    std::int32_t least;

    [[nodiscard]] constexpr std::int32_t mask() const { return (1 << bits) - 1; }
    /// A signed field is in two's complement, so that a word of zeros is a value of zeros.
    [[nodiscard]] constexpr std::int32_t code(std::uint64_t word) const {
      return (static_cast<std::int32_t>(word >> shift & mask()) ^ -least) + least;
    }
    [[nodiscard]] constexpr float value(std::uint64_t word) const {
      return static_cast<float>(code(word)) * static_cast<float>(1 / scale);
    }
    /// Rounds down, to within the range.
    [[nodiscard]] constexpr std::uint64_t pack(double code) const {
      const auto above_least =
          static_cast<std::int32_t>(std::clamp<double>(code - least, 0, mask()));
      return static_cast<std::uint64_t>(above_least ^ -least) << shift;
    }
    [[nodiscard]] constexpr std::uint64_t moved(std::uint64_t word, float target, double share,
                                                double dither) const {
      const double old = code(word);
      return pack(old + (target * scale - old) * share + dither);
    }
  };

  static constexpr Field win{38, 26, 0x1p24, -(1 << 25)};
  static constexpr Field draw{18, 20, 0x1p19, 0};
  static constexpr Field length{0, 18, 0x1p9, 0};

  Atomic<std::uint64_t> word_;
};

template <class Storage, class Value>
struct ChosenMeans {
  using Type = DoubleMeans<Value>;
};

template <class Storage, class Value>
  requires requires { typename Storage::Means; }
struct ChosenMeans<Storage, Value> {
  static_assert(std::same_as<typename Storage::Means::Value, Value>,
                "PackedWdl is for games whose value is a Wdl");
  using Type = typename Storage::Means;
};

}  // namespace hornbeam::detail
