#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "hornbeam/games/go/sgf_syntax.hpp"
#include "hornbeam/games/notes.hpp"

namespace hornbeam::go::detail {

using hornbeam::detail::TextSpan;

/// A node of the main line, and where it lies in the text.
struct SgfNode {
  std::vector<const SgfToken*> properties{};
  std::size_t begin = 0;
  std::size_t end = 0;         ///< Of its last property.
  std::size_t depth = 0;       ///< The number of open parentheses.
  bool starts_branch = false;  ///< It comes right after one.
  std::size_t moves = 0;       ///< In the game so far, its own included.

  /// Null if there is none.
  [[nodiscard]] const SgfToken* find(std::string_view name) const {
    const auto found = std::ranges::find(properties, name, &SgfToken::name);
    return found == properties.end() ? nullptr : *found;
  }
  [[nodiscard]] bool has_move() const { return find("B") != nullptr || find("W") != nullptr; }
};

/// Where the parts of one game lie, for changing its text in place.
class SgfOutline {
 public:
  SgfOutline(SgfScanner scanner, std::size_t offset) : tokens_(scanner.tokens_at(offset)) {
    read_main_line();
    std::size_t depth = 0;
    closers_.resize(depth_ + 1);
    for (const SgfToken& token : tokens_) {
      if (token.name == "(") ++depth;
      if (token.name != ")") continue;
      if (depth < closers_.size() && closers_[depth] == 0) closers_[depth] = token.begin;
      --depth;
    }
  }
  SgfOutline(const SgfOutline&) = delete;  // The nodes point to the tokens.
  SgfOutline& operator=(const SgfOutline&) = delete;

  [[nodiscard]] const std::vector<SgfNode>& main_line() const { return nodes_; }
  /// The offset of the `)` that closes the main line's branch at this depth, from 1.
  [[nodiscard]] std::size_t closer(std::size_t depth) const { return closers_[depth]; }

  /// The variations that do not fork again, each from its `(` to its `)`.
  [[nodiscard]] std::vector<std::span<const SgfToken>> side_lines() const {
    std::vector<std::span<const SgfToken>> lines;
    const SgfToken* opener = nullptr;
    for (const SgfToken& token : tokens_) {
      if (token.name == "(") opener = token.begin > closers_.back() ? &token : nullptr;
      if (token.name != ")" || opener == nullptr) continue;
      lines.emplace_back(opener, &token + 1);
      opener = nullptr;
    }
    return lines;
  }

 private:
  void read_main_line() {
    bool is_after_opener = false;
    std::size_t moves = 0;
    for (const SgfToken& token : tokens_) {
      if (token.name == ")") return;
      if (token.name == "(") {
        ++depth_;
        is_after_opener = true;
        continue;
      }
      if (token.name == ";" || is_after_opener)  // Some files leave out the first semicolon.
        nodes_.push_back({.begin = token.begin, .depth = depth_, .starts_branch = is_after_opener});
      is_after_opener = false;
      if (token.name == "B" || token.name == "W") moves += token.values;
      if (token.name != ";") nodes_.back().properties.push_back(&token);
      nodes_.back().end = token.end;
      nodes_.back().moves = moves;
    }
  }

  std::vector<SgfToken> tokens_;
  std::vector<SgfNode> nodes_;
  std::vector<std::size_t> closers_;
  std::size_t depth_ = 0;  ///< At the end of the main line.
};

}  // namespace hornbeam::go::detail
