#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hornbeam/search/picture.hpp"
#include "hornbeam/search/picture/page.hpp"
#include "hornbeam/search/picture/script.hpp"
#include "hornbeam/search/picture/text.hpp"

namespace hornbeam {
namespace detail {

/// A picture as the page's script reads it. It is the only way in for users' text.
class PictureJson {
 public:
  /// Keeps the board as JSON, which is far smaller.
  void add_board(std::size_t node, const PictureBoard& board) {
    check_board(board, "to_html: node " + std::to_string(node));
    if (node >= boards_.size()) boards_.resize(node + 1);
    boards_[node] = board_json(board);
    boards_[node].shrink_to_fit();
  }

  /// With the boards that were added, in place of the picture's own.
  std::string page(const Picture& picture) && {
    boards_.resize(picture.nodes.size(), board_json({}));
    std::size_t size = 1 << 16;  // Roughly, so that a large page is not copied as it grows.
    for (const std::string& board : boards_) size += board.size() + 160;
    std::string html(page_opening);
    html.reserve(size);
    html.append(picture_head).append(page_style).append(picture_page);
    html += R"(<script type="application/json" id="data">{"title":)" + quoted(picture.title);
    html += R"(,"cells":[)" + cells_ + R"(],"nodes":[)";
    for (std::size_t i = 0; i < picture.nodes.size(); ++i) {
      html += (i > 0 ? ",\n" : "\n") + node_json(picture.nodes[i], std::move(boards_[i]));
    }
    html.append("]}</script>\n<script>").append(picture_board_script).append(picture_tree_script);
    html += "</script>\n</body>\n</html>\n";
    return html;
  }

 private:
  using CellKey = std::tuple<std::string, std::uint32_t, std::string, bool>;

  /// With no `<`, which alone can end a script element or open a comment in one.
  static std::string quoted(std::string_view bytes) {
    std::string json = "\"";
    for (const char letter : printable(bytes)) {
      if (letter == '"' || letter == '\\') json += '\\';
      json += letter == '<'    ? "\\u003c"
              : letter == '\n' ? "\\n"
              : letter == '\t' ? "\\t"
                               : std::string(1, letter);
    }
    return json + '"';
  }

  static std::string number(float x) { return std::isfinite(x) ? decimal_text(x, 5) : "null"; }
  static std::string number(std::optional<float> x) { return x ? number(*x) : "null"; }
  static std::string flag(bool on) { return on ? "true" : "false"; }

  static std::string object(std::initializer_list<std::pair<const char*, std::string>> fields) {
    std::string json;
    for (const auto& [name, value] : fields) {
      json.append(json.empty() ? "{\"" : ",\"").append(name).append("\":").append(value);
    }
    return json + '}';
  }

  template <class Items, class Write>
  static std::string list(const Items& items, const Write& write) {
    std::string json;
    for (const auto& item : items) json.append(json.empty() ? "" : ",").append(write(item));
    return '[' + json + ']';
  }

  static std::string node_json(const PictureNode& node, std::string board) {
    return object({{"parent", std::to_string(node.parent)},
                   {"label", quoted(node.label)},
                   {"note", quoted(node.note)},
                   {"visits", std::to_string(node.visits)},
                   {"prior", number(node.prior)},
                   {"utility", number(node.utility)},
                   {"winrate", number(node.winrate)},
                   {"lead", number(node.lead)},
                   {"mark", quoted(mark_name(node.mark))},
                   {"tried", std::to_string(node.moves_tried)},
                   {"best", flag(node.best)},
                   {"over", flag(node.game_over)},
                   {"board", std::move(board)}});
  }

  std::string board_json(const PictureBoard& board) {
    if (board.cells.empty()) return object({{"text", quoted(board.text)}});
    return object(
        {{"text", quoted(board.text)},
         {"width", std::to_string(board.width)},
         {"lines", flag(board.style == PictureBoard::Style::lines)},
         {"checkered", flag(board.style == PictureBoard::Style::checkered)},
         {"columns", list(board.columns, quoted)},
         {"rows", list(board.rows, quoted)},
         {"cells", list(board.cells, [&](const PictureCell& cell) { return number_of(cell); })}});
  }

  /// Boards are most of a page and have few kinds of cell, so each kind is written once.
  std::string number_of(const PictureCell& cell) {
    const auto key = std::tie(cell.shape, cell.color, cell.text, cell.marked);
    auto entry = numbers_.find(key);
    if (entry == numbers_.end()) {
      entry = numbers_.emplace(key, numbers_.size()).first;
      if (!cells_.empty()) cells_ += ',';
      cells_ += object({{"shape", quoted(cell.shape)},
                        {"color", std::to_string(cell.color)},
                        {"text", quoted(cell.text)},
                        {"marked", flag(cell.marked)}});
    }
    return std::to_string(entry->second);
  }

  std::vector<std::string> boards_;
  std::map<CellKey, std::size_t, std::less<>> numbers_;
  std::string cells_;
};

}  // namespace detail

/// One page that needs no other file: the tree, beside the board of the selected node.
[[nodiscard]] inline std::string to_html(const Picture& picture) {
  detail::check_picture(picture, "to_html");
  detail::PictureJson json;
  for (std::size_t i = 0; i < picture.nodes.size(); ++i) json.add_board(i, picture.nodes[i].board);
  return std::move(json).page(picture);
}

/// The page of `make_picture(search, options)`. It holds one board at a time, so the memory that it
/// takes is a few times the size of the page.
template <class S>
[[nodiscard]] std::string to_html(const S& search,
                                  const PictureOptions<detail::SearchedGame<S>>& options) {
  detail::PictureJson json;
  const Picture picture = detail::picture_of(
      search, options, [&](PictureNode& /*node*/, std::size_t index, const PictureBoard& board) {
        json.add_board(index, board);
      });
  return std::move(json).page(picture);
}

}  // namespace hornbeam
