#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/number_text.hpp"
#include "hornbeam/games/go/sgf_outline.hpp"

/// Writes an engine's notes into a user's SGF, which otherwise stays as it is.
namespace hornbeam::go {

/// On one node.
struct SgfNote {
  enum class Judgement { none, doubtful, bad, very_bad };

  std::optional<float> black_winrate{};  ///< From 0 to 1, for Sabaki's `SBKV`.
  std::optional<float> black_lead{};     ///< In points, for Sabaki's `SBKS`.
  /// `DO[]`, `BM[1]` or `BM[2]`. It is left out if the user has judged the move.
  Judgement judgement = Judgement::none;
  /// One sentence without its full stop, in printable ASCII without braces, square brackets or
  /// backslashes.
  std::string remark{};
  /// Moves in place of this one. They are left out if the node is the root or sets up stones.
  std::vector<Turn> variation{};
};

struct SgfNotes {
  std::size_t offset = 0;        ///< The game's `SgfGame::offset`.
  SgfNote root{};                ///< Left out if the root holds a move.
  std::vector<SgfNote> moves{};  ///< For the first moves.
};

namespace detail {

using hornbeam::detail::NoteChecksum;

/// A private property that lists what we have added to its node, to tell it from the user's own.
inline constexpr std::string_view ours_property = "HBN";
/// Before the name of a property that ours has displaced.
inline constexpr std::string_view displaced_prefix = "HB";

/// Collects changes to a text, and then makes them all.
class SgfEditor {
 public:
  explicit SgfEditor(std::string_view text) : text_(text), scanner_(text) {}

  void annotate(const SgfNotes& notes) {
    const SgfOutline outline(scanner_, notes.offset);
    const std::vector<SgfNode>& nodes = outline.main_line();
    if (nodes.empty() || notes.moves.size() > nodes.back().moves)
      throw Error("annotate_sgf: a game has more notes than moves");
    for (const std::span<const SgfToken> line : outline.side_lines()) remove_if_ours(line);
    const SgfNote nothing;
    std::vector<Edit> variations;
    for (const SgfNode& node : nodes) {
      const bool is_root = &node == &nodes.front();
      const bool is_noted = node.has_move() && node.moves <= notes.moves.size();
      const SgfNote& note = is_noted                      ? notes.moves[node.moves - 1]
                            : is_root && !node.has_move() ? notes.root
                                                          : nothing;
      // Other readers would take the first variation for the start of the game.
      if (is_root && text_[node.begin] != ';') insert(node.begin, ";");
      rewrite(node, note);
      if (!is_root && !note.variation.empty() && is_plain_move(node))
        variations.push_back(fork_before(node, note.variation, outline));
    }
    // Where branches close together, the one that forked last closes first.
    edits_.insert(edits_.end(), variations.rbegin(), variations.rend());
  }

  void declare_utf8(std::size_t offset) {
    const SgfOutline outline(scanner_, offset);
    if (outline.main_line().empty()) return;
    const SgfNode& root = outline.main_line().front();
    const SgfToken* charset = root.find("CA");
    if (charset == nullptr) return insert(root.end, "CA[UTF-8]");
    edits_.push_back({value_of(*charset), "UTF-8"});
  }

  [[nodiscard]] std::vector<std::string> comments(std::size_t offset) const {
    const SgfOutline outline(scanner_, offset);
    std::vector<std::string> all(1);
    for (const SgfNode& node : outline.main_line()) {
      all.resize(node.moves + 1);
      const SgfToken* comment = node.find("C");
      if (comment == nullptr) continue;
      std::string bytes(value_of(*comment).of(text_));
      const TextSpan remark = our_remark(node);
      if (remark.size() > 0) bytes.erase(remark.begin - comment->value_begin, remark.size());
      all.back().append(all.back().empty() ? "" : "\n");
      all.back() += trim(hornbeam::detail::valid_utf8(sgf_unescaped(bytes)));
    }
    return all;
  }

  [[nodiscard]] std::string result() && {
    std::ranges::stable_sort(
        edits_, {}, [](const Edit& edit) { return std::pair(edit.span.begin, edit.span.end); });
    std::string out;
    std::size_t done = 0;
    for (const Edit& edit : edits_) {
      if (edit.span.begin < done) throw Error("annotate_sgf: a game is given twice");
      out.append(TextSpan{done, edit.span.begin}.of(text_)).append(edit.text);
      done = edit.span.end;
    }
    return out.append(text_.substr(done));
  }

 private:
  struct Edit {
    TextSpan span;
    std::string text{};
  };

  static TextSpan value_of(const SgfToken& token) { return {token.value_begin, token.value_end}; }

  static bool is_plain_move(const SgfNode& node) {
    std::size_t changes = 0;
    for (const SgfToken* token : node.properties) {
      for (const char* name : {"B", "W", "AB", "AW", "AE"})
        changes += token->name == name ? token->values : 0;
    }
    return changes == 1;
  }

  void insert(std::size_t at, std::string text) { edits_.push_back({{at, at}, std::move(text)}); }
  void remove(const SgfToken& token) { edits_.push_back({{token.begin, token.end}}); }

  /// With a comma before and after each part.
  [[nodiscard]] std::string our_parts(const SgfNode& node) const {
    const SgfToken* list = node.find(ours_property);
    return list == nullptr ? "" : ',' + std::string(value_of(*list).of(text_)) + ',';
  }

  [[nodiscard]] bool is_ours(const SgfNode& node, const std::string& part) const {
    return our_parts(node).find(',' + part + ',') != std::string::npos;
  }

  /// With the empty line after it.
  [[nodiscard]] TextSpan our_remark(const SgfNode& node) const {
    const SgfToken* comment = node.find("C");
    const std::string parts = our_parts(node);
    const std::size_t part = parts.find(",C");
    if (comment == nullptr || part == parts.npos) return {};
    const std::string_view checksum = TextSpan{part + 2, parts.find(',', part + 1)}.of(parts);
    const std::string_view words = value_of(*comment).of(text_);
    const TextSpan found = hornbeam::detail::find_remark(words, checksum);
    if (found.size() == 0) return {};
    const std::string_view rest = words.substr(found.end);
    const std::size_t gap = std::min({rest.find_first_not_of("\r\n"), rest.size(),
                                      2 * hornbeam::detail::line_break_of(rest).size()});
    return {comment->value_begin + found.begin, comment->value_begin + found.end + gap};
  }

  /// It is ours no longer once the user has changed a move, or added a move or a property.
  void remove_if_ours(std::span<const SgfToken> line) {
    std::string_view mark;
    NoteChecksum checksum;
    for (const SgfToken& token : line.subspan(1, line.size() - 2)) {
      if (token.name == ours_property) {
        mark = value_of(token).of(text_);
      } else if (token.name == ";" || token.name == "B" || token.name == "W") {
        checksum.add(TextSpan{token.begin, token.end}.of(text_));
      } else {
        return;
      }
    }
    const std::size_t begin = text_.find_last_not_of(" \t\r\n", line.front().begin - 1) + 1;
    if (mark == "line" + checksum.text()) edits_.push_back({{begin, line.back().end}});
  }

  /// What a node gains: its new properties, and the list of them.
  struct Addition {
    std::string properties{};
    std::string list{};

    void add(const std::string& part, const std::string& text) {
      list.append(list.empty() ? "" : ",").append(part);
      properties += text;
    }
  };

  void rewrite(const SgfNode& node, const SgfNote& note) {
    Addition addition;
    set_figure(node, "SBKV", note.black_winrate, 100, addition);
    set_figure(node, "SBKS", note.black_lead, 1, addition);
    set_judgement(node, note.judgement, addition);
    set_remark(node, note.remark, addition);
    if (const SgfToken* list = node.find(ours_property)) remove(*list);
    if (addition.list.empty()) return;
    insert(node.end, addition.properties + std::string(ours_property) + '[' + addition.list + ']');
  }

  void set_figure(const SgfNode& node, const std::string& name, const std::optional<float>& figure,
                  float scale, Addition& addition) {
    const std::string displaced = std::string(displaced_prefix) + name;
    const auto rename = [&](const SgfToken& token, const std::string& new_name) {
      edits_.push_back({{token.begin, token.value_begin}, new_name + '['});
    };
    const SgfToken* present = node.find(name);
    if (present != nullptr && is_ours(node, name)) {
      remove(*present);
      if (const SgfToken* earlier = node.find(displaced); earlier != nullptr && !figure)
        rename(*earlier, name);
    } else if (present != nullptr && figure) {
      rename(*present, displaced);
    }
    if (!figure) return;
    const float rounded = std::round(100 * scale * *figure) / 100 + 0.0f;  // The sum has no -0.
    addition.add(name, name + '[' + hornbeam::detail::number_text(rounded) + ']');
  }

  /// SGF allows a move only one of these four properties.
  void set_judgement(const SgfNode& node, SgfNote::Judgement judgement, Addition& addition) {
    bool is_judged = false;
    for (const char* name : {"BM", "DO", "IT", "TE"}) {
      const SgfToken* token = node.find(name);
      if (token == nullptr) continue;
      const bool was_ours = is_ours(node, name + std::string(value_of(*token).of(text_)));
      if (was_ours) remove(*token);
      is_judged = is_judged || !was_ours;
    }
    using enum SgfNote::Judgement;
    if (is_judged || judgement == none) return;
    const std::string name = judgement == doubtful ? "DO" : "BM";
    const std::string value = judgement == doubtful ? "" : judgement == bad ? "1" : "2";
    addition.add(name + value, name + '[' + value + ']');
  }

  /// It goes first in a comment, where no character of a legacy encoding can swallow it.
  void set_remark(const SgfNode& node, const std::string& remark, Addition& addition) {
    const std::string sentence = remark.empty() ? "" : hornbeam::detail::signed_remark(remark);
    const std::string part = 'C' + NoteChecksum(sentence).text();
    const TextSpan earlier = our_remark(node);
    const SgfToken* comment = node.find("C");
    const bool is_all_ours = earlier.size() > 0 && earlier.size() == value_of(*comment).size() &&
                             earlier.of(text_).ends_with('.') && comment->values == 1;
    if (is_all_ours) {
      remove(*comment);
      comment = nullptr;
    }
    if (comment == nullptr && !remark.empty()) addition.add(part, "C[" + sentence + ']');
    if (comment == nullptr) return;
    if (!remark.empty()) {
      insert(comment->value_begin, sentence + line_break_ + line_break_);
      addition.add(part, "");
    }
    if (earlier.size() > 0) edits_.push_back({earlier});
  }

  /// Opens a branch before the node unless it starts one. Returns what is to close the fork.
  Edit fork_before(const SgfNode& node, const std::vector<Turn>& turns, const SgfOutline& outline) {
    std::string line;
    for (const Turn turn : turns)
      line += (turn.color == Color::black ? ";B" : ";W") + sgf_point_text(turn.move);
    line += std::string(ours_property) + "[line" + NoteChecksum(line).text() + ']';
    if (!node.starts_branch) insert(node.begin, "(");
    const std::size_t at = outline.closer(node.starts_branch ? node.depth - 1 : node.depth);
    return {{at, at}, (node.starts_branch ? "" : ")") + line_break_ + '(' + line + ')'};
  }

  std::string_view text_;
  std::string line_break_{hornbeam::detail::line_break_of(text_)};
  SgfScanner scanner_;
  std::vector<Edit> edits_;
};

}  // namespace detail

/// `text` with notes on some of its games. The notes of an earlier call are removed from those
/// games. An `SBKV` or `SBKS` from elsewhere stays, as `HBSBKV` or `HBSBKS`.
inline std::string annotate_sgf(std::string_view text, std::span<const SgfNotes> games) {
  detail::SgfEditor editor(text);
  for (const SgfNotes& game : games) editor.annotate(game);
  return std::move(editor).result();
}

/// `text` with `CA[UTF-8]` in the games at these offsets, for a file that has been converted.
inline std::string declare_utf8(std::string_view text, std::span<const std::size_t> offsets) {
  detail::SgfEditor editor(text);
  for (const std::size_t offset : offsets) editor.declare_utf8(offset);
  return std::move(editor).result();
}

/// For the games at these offsets: what the user has written before the first move, and then after
/// each move of the main line. It is in UTF-8, with U+FFFD for the bytes of any other encoding.
inline std::vector<std::vector<std::string>> sgf_comments(std::string_view text,
                                                          std::span<const std::size_t> offsets) {
  const detail::SgfEditor editor(text);
  std::vector<std::vector<std::string>> comments;
  for (const std::size_t offset : offsets) comments.push_back(editor.comments(offset));
  return comments;
}

}  // namespace hornbeam::go
