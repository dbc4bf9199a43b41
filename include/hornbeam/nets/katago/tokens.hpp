#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/games/go/move.hpp"
#include "hornbeam/io/gzip.hpp"
#include "hornbeam/io/numbers.hpp"

namespace hornbeam::katago::detail {

using Floats = std::vector<float>;
using go::detail::quote;

/// The words, numbers and arrays of a model file. Each array says itself whether it is binary.
class Tokens {
 public:
  static constexpr std::size_t max_word = 256;
  static constexpr std::size_t max_gap = std::size_t{1} << 20;
  static constexpr std::size_t max_array = std::size_t{1} << 26;

  explicit Tokens(hornbeam::detail::ByteReader& file) : file_(&file) {}

  /// Reads the name of the next layer, which later messages give as their place.
  const std::string& name() {
    const std::string_view text = next();
    const bool is_plain = std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
    layer_ = is_plain ? std::string(text) : quote(text);
    return layer_;
  }

  std::string word() { return std::string(next()); }

  int integer(const std::string& what, int least, int most) {
    const std::string_view text = next();
    const std::optional value = hornbeam::detail::parse_number<int>(text);
    if (!value || *value < least || *value > most) {
      fail("has " + quote(text) + " for " + what + ", which must be " + std::to_string(least) +
           (most > least ? " to " + std::to_string(most) : ""));
    }
    return *value;
  }

  int channels() { return integer("a number of channels", 1, 1 << 16); }
  bool flag(const std::string& what) { return integer(what, 0, 1) == 1; }

  void reserved(int count) {
    for (int i = 0; i < count; ++i) integer("a reserved field (of a newer format?)", 0, 0);
  }

  float number() {
    const std::string_view text = next();
    const std::optional value = hornbeam::detail::parse_number<float>(text);
    if (!value) fail("has " + quote(text) + " where a finite number belongs");
    return *value;
  }

  float positive(const std::string& what) {
    const float value = number();
    if (value <= 0)
      fail("has " + std::to_string(value) + " for " + what + ", which must be positive");
    return value;
  }

  /// Pages are touched only as numbers arrive, so a damaged count costs no memory.
  Floats floats(std::uint64_t count) {
    if (count > max_array) {
      fail("has " + std::to_string(count) + " weights; the limit is " + std::to_string(max_array));
    }
    Floats values;
    values.reserve(count);
    skip_spaces();
    if (file_->peek(5) != "@BIN@") {
      while (values.size() < count) values.push_back(number());
      return values;
    }
    file_->skip(5);
    while (values.size() < count)
      append_binary(values, std::min<std::size_t>(count - values.size(), 1 << 14));
    return values;
  }

  void expect_end() {
    skip_spaces();
    if (!file_->at_end()) fail("should be the last, but " + quote(next()) + " follows");
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error((layer_.empty() ? "the header " : "layer '" + layer_ + "' ") + cause);
  }

 private:
  static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

  void skip_spaces() {
    const std::uint64_t start = file_->offset();
    for (std::size_t count = max_word; count == max_word;) {
      if (file_->offset() - start > max_gap) fail("is followed by more than 1 MB of spaces");
      const std::string_view ahead = file_->peek(max_word);
      count = std::find_if_not(ahead.begin(), ahead.end(), is_space) - ahead.begin();
      file_->skip(count);
    }
  }

  /// The view lasts until the next read.
  std::string_view next() {
    skip_spaces();
    const std::string_view ahead = file_->peek(max_word);
    if (ahead.empty()) fail("is where the file ends: it is truncated. Download it again.");
    const std::size_t length = std::find_if(ahead.begin(), ahead.end(), is_space) - ahead.begin();
    if (length == max_word)
      fail("is followed by " + quote(ahead) + ", which is too long for a word");
    file_->skip(length);
    return ahead.substr(0, length);
  }

  void append_binary(Floats& values, std::size_t count) {
    static_assert(std::endian::native == std::endian::little);
    const std::size_t first = values.size();
    values.resize(first + count);
    file_->read(values.data() + first, count * sizeof(float));
    std::uint32_t overflow = 0;  // Only the exponent of NaN and infinity carries into the sign.
    for (std::size_t i = first; i < values.size(); ++i) {
      overflow |= (std::bit_cast<std::uint32_t>(values[i]) & 0x7F800000) + 0x00800000;
    }
    if (overflow >> 31 != 0) fail("has a weight that is NaN or infinite");
  }

  hornbeam::detail::ByteReader* file_;
  std::string layer_;
};

}  // namespace hornbeam::katago::detail
