#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "hornbeam/search/picture.hpp"
#include "hornbeam/search/picture/text.hpp"

namespace hornbeam {
namespace detail {

/// For use between double quotes, where Graphviz expands both `\N` and `&lt;`.
inline std::string dot_text(std::string_view bytes) {
  constexpr std::size_t most = 200;  // Graphviz refuses very long strings and very wide nodes.
  std::string text;
  for (const char letter : printable(bytes, most)) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter == '&' ? "&amp;" : letter == '\n' ? "\\n" : std::string(1, letter);
  }
  return text;
}

inline float share_of(const PictureNode& node, const PictureNode& whole) {
  return static_cast<float>(node.visits) /
         static_cast<float>(std::max<std::uint64_t>({whole.visits, node.visits, 1}));
}

inline std::string dot_node(const Picture& picture, std::size_t index) {
  const PictureNode& node = picture.nodes[index];
  const auto percent = [](float share) { return decimal_text(100 * share, 1) + "%"; };
  std::string label = index == 0 ? "root" : dot_text(node.label);
  label += mark_sign(node.mark);
  if (!node.note.empty()) label += " (" + dot_text(node.note) + ")";
  label += "\\nvisits " + std::to_string(node.visits);
  if (index > 0) label += " (" + percent(share_of(node, picture.nodes[node.parent])) + ")";
  label += (node.utility > 0 ? "\\nvalue +" : "\\nvalue ") + decimal_text(node.utility, 3);
  if (index > 0) label += ", prior " + percent(node.prior);
  if (node.winrate) label += "\\nwin rate " + percent(*node.winrate);
  if (node.lead) label += (*node.lead > 0 ? "\\nlead +" : "\\nlead ") + decimal_text(*node.lead, 1);
  constexpr std::array marked{"", R"(, fillcolor="#dcebfa")", R"(, fillcolor="#fbeccb")",
                              R"(, fillcolor="#fadbd8")"};
  return "  n" + std::to_string(index) + " [label=\"" + label + '"' +
         (node.best ? R"(, color="#1f7a4d", fillcolor="#dff3e7")"
                    : marked[static_cast<int>(node.mark)]) +
         (node.game_over ? ", peripheries=2" : "") + "];\n";
}

inline std::string dot_edge(const Picture& picture, std::size_t index) {
  const PictureNode& node = picture.nodes[index];
  return "  n" + std::to_string(node.parent) + " -> n" + std::to_string(index) +
         " [penwidth=" + decimal_text(1 + 7 * share_of(node, picture.nodes.front()), 2) +
         (node.best ? R"(, color="#1f7a4d")" : "") + "];\n";
}

}  // namespace detail

/// The tree for Graphviz, without boards. The best line is green, an edge's width follows its
/// visits, and a finished game has a double border.
[[nodiscard]] inline std::string to_dot(const Picture& picture) {
  detail::check_picture(picture, "to_dot");
  std::string dot = "digraph search {\n  label=\"" + detail::dot_text(picture.title) + "\";\n";
  dot += R"(  graph [labelloc=t, rankdir=LR, ordering=out, nodesep=0.12, fontname=Helvetica];
  node [shape=box, style="rounded,filled", color="#8a918c", fillcolor="#f6f6f3",
        fontname=Helvetica, fontsize=10];
  edge [arrowhead=none, color="#8a918c"];
)";
  for (std::size_t i = 0; i < picture.nodes.size(); ++i) {
    dot += detail::dot_node(picture, i);
    if (i > 0) dot += detail::dot_edge(picture, i);
  }
  return dot + "}\n";
}

}  // namespace hornbeam
