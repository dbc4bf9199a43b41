#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/identity.hpp"
#include "hornbeam/core/number_text.hpp"
#include "hornbeam/search/marks.hpp"

namespace hornbeam {

/// One square or point of a board. It holds no markup, so nothing in it can change the page.
struct PictureCell {
  static constexpr const char* disc = "M3 50a47 47 0 1 0 94 0a47 47 0 1 0-94 0z";

  std::string shape{};             ///< A piece: SVG path data in a box of 100 by 100.
  std::uint32_t color = 0xFFFFFF;  ///< Of the shape, as 0xRRGGBB.
  std::string text{};              ///< A character or two, drawn over the shape.
  bool marked = false;             ///< Whether the last move touched it.
};

/// A grid of cells, plain text, or both.
struct PictureBoard {
  enum class Style { squares, checkered, lines };

  std::size_t width = 0;
  std::vector<PictureCell> cells{};  ///< Row by row from the top left.
  Style style = Style::squares;
  std::vector<std::string> columns{};  ///< Their names, from the left.
  std::vector<std::string> rows{};     ///< Their names, from the top.
  std::string text{};                  ///< Shown below the grid, in a fixed-width font.
};

struct PictureNode {
  std::size_t parent = 0;  ///< An earlier node; 0 at the root.
  std::string label{};     ///< Of the move that leads here; empty at the root.
  std::uint64_t visits = 0;
  float prior = 0;    ///< Before any noise; 0 at the root.
  float utility = 0;  ///< For the player who made the move; at the root, for the player to move.
  std::size_t moves_tried = 0;  ///< The children with a visit, in the picture or not.
  bool best = false;            ///< Whether it lies on the best line, as the root does.
  bool game_over = false;
  PictureBoard board{};
  std::string note{};  ///< Whose move it was and its reward, in games where that is not plain.
  /// For the same player as `utility`, if the options say how to get them.
  std::optional<float> winrate{};
  std::optional<float> lead{};
  Mark mark = Mark::none;  ///< By what the move loses against the best of its siblings.
};

/// The top of a search tree, for `to_html` and `to_dot`. It does not refer to its search.
struct Picture {
  std::string title{};
  /// The root comes first. Siblings are drawn in the order that they have here.
  std::vector<PictureNode> nodes{};
};

template <class G>
struct PictureOptions {
  using Move = typename G::Move;

  std::string title = "Search tree";
  std::size_t nodes = 300;  ///< The most that the picture holds, with the root.
  /// Names a move of the position. The default is the game's `move_text`, else the move itself if
  /// it is a number, else its place among the legal moves, from 0.
  std::function<std::string(const G&, Move)> label{};
  /// Draws a position, given the move that led to it; at the root there is none.
  std::function<PictureBoard(const G&, std::optional<Move>)> board{};
  ValuesOf<G> values{};  ///< Gives the utilities. If it is left as it is, the search's model does.
  std::vector<Move> best_line{};  ///< If empty, that of the search's report.
  /// From 0 to 1, for the player who sees the value. With it, the picture marks bad moves.
  std::function<float(const ValueOf<G>&)> winrate{};
  /// Likewise, in points. With it, the marks go by the loss of points and not of win rate.
  std::function<float(const ValueOf<G>&)> lead{};
  MarkThresholds thresholds{};
};

namespace detail {

/// Receives a node, its index and its board.
using TakeBoard = std::function<void(PictureNode&, std::size_t, PictureBoard)>;

/// Walks a tree best first, and so reads only the nodes that it takes and their children.
template <class G, class View>
class PictureMaker {
 public:
  using Move = typename G::Move;

  PictureMaker(const PictureOptions<G>& options, const ValuesOf<G>& values,
               std::vector<Move> best_line)
      : options_(options),
        values_(values),
        best_line_(std::move(best_line)),
        picture_{.title = options.title} {}

  Picture make(const G& position, const View& root, const ValueOf<G>& value, float utility,
               const TakeBoard& take_board) && {
    add({.visits = root.visits(),
         .utility = utility,
         .best = true,
         .game_over = position.outcome().has_value()},
        root, value, 0);
    while (picture_.nodes.size() < options_.nodes && !waiting_.empty()) {
      const Candidate next = waiting_.top();
      waiting_.pop();
      take(next);
    }
    play_through(position, take_board);
    return std::move(picture_);
  }

 private:
  struct Candidate {
    View view;
    std::size_t parent;
    std::size_t depth;
    std::uint64_t visits;  ///< Read once: a running search must not reorder the queue.
    std::size_t arrival;
    bool best;
    bool urgent;
    bool leads = false;  ///< Among its siblings.

    bool operator<(const Candidate& other) const {
      return std::tie(urgent, visits, other.arrival) <
             std::tie(other.urgent, other.visits, arrival);
    }
  };

  struct Taken {
    View view;
    std::size_t depth;
    std::vector<std::size_t> children{};
    std::optional<float> best_merit{};  ///< Among its moves, if that is known well enough.
  };

  /// A best move with fewer visits is too uncertain to judge the others by.
  static constexpr std::uint64_t least_visits_of_best = 10;

  /// What the marks go by.
  [[nodiscard]] std::optional<float> merit_of(const ValueOf<G>& value) const {
    const auto& measure = options_.lead ? options_.lead : options_.winrate;
    return measure ? std::optional(measure(value)) : std::nullopt;
  }

  [[nodiscard]] Mark mark_of(const Candidate& move, const ValueOf<G>& value) const {
    const std::optional<float> best = taken_[move.parent].best_merit;
    if (!best || move.leads) return Mark::none;
    return options_.thresholds.mark_for(*best - merit_of(value).value_or(*best));
  }

  void take(const Candidate& next) {
    const View& view = next.view;
    const int mover = taken_[next.parent].view.to_move();
    const ValueOf<G> value = view.move_value(values_, mover);
    taken_[next.parent].children.push_back(taken_.size());
    add({.parent = next.parent,
         .visits = next.visits,
         .prior = view.prior(),
         .utility = static_cast<float>(values_.utility(value, mover)),
         .best = next.best,
         .game_over = view.game_over(),
         .note = note_on(taken_[next.parent].view, view),
         .mark = mark_of(next, value)},
        view, value, next.depth);
  }

  [[nodiscard]] std::string note_on(const View& parent, [[maybe_unused]] const View& view) const {
    std::string note;
    const auto say = [&](const std::string& part) { note += (note.empty() ? "" : ", ") + part; };
    if (parent.is_chance()) say("chance");
    if (!is_zero_sum<ValuesOf<G>>) say("player " + std::to_string(parent.to_move()));
    if constexpr (HasReturns<ValuesOf<G>>) {
      const float reward = values_.utility(view.reward(), parent.to_move());
      if (reward != 0) say("reward " + number_text(reward));
    }
    return note;
  }

  void add(PictureNode node, const View& view, const ValueOf<G>& value, std::size_t depth) {
    std::vector<Candidate> moves;
    for (const View& child : view.children()) {
      const bool best = node.best && depth < best_line_.size() && child.move() == best_line_[depth];
      // The best line may have few visits, as a mate has, but must not crowd out all else.
      const bool urgent = best && depth < options_.nodes / 2;
      moves.push_back(
          {child, picture_.nodes.size(), depth + 1, child.visits(), arrivals_++, best, urgent});
    }
    node.moves_tried = moves.size();
    if (options_.winrate) node.winrate = options_.winrate(value);
    if (options_.lead) node.lead = options_.lead(value);
    picture_.nodes.push_back(std::move(node));
    taken_.push_back({view, depth});
    const auto leader = std::ranges::max_element(
        moves, {}, [](const Candidate& move) { return std::pair(move.best, move.visits); });
    if (leader != moves.end() && leader->visits >= least_visits_of_best && !view.is_chance()) {
      leader->leads = true;
      taken_.back().best_merit = merit_of(leader->view.move_value(values_, view.to_move()));
    }
    for (const Candidate& move : moves) waiting_.push(move);
  }

  /// Names the moves and draws the boards. Depth first, so that only one line's positions are held.
  void play_through(const G& root, const TakeBoard& take_board) {
    std::vector<G> line{root};
    for (std::vector<std::size_t> stack{0}; !stack.empty();) {
      const std::size_t index = stack.back();
      stack.pop_back();
      const Taken& node = taken_[index];
      stack.insert(stack.end(), node.children.begin(), node.children.end());
      std::optional<Move> move;
      if (index > 0) {
        move = node.view.move();
        while (line.size() > node.depth) line.pop_back();
        G position = line.back();
        picture_.nodes[index].label =
            options_.label ? options_.label(position, *move) : move_name(position, *move, "");
        position.play(*move);
        line.push_back(std::move(position));
      }
      if (options_.board)
        take_board(picture_.nodes[index], index, options_.board(line.back(), move));
    }
  }

  const PictureOptions<G>& options_;
  const ValuesOf<G>& values_;
  std::vector<Move> best_line_;
  Picture picture_;
  std::vector<Taken> taken_;  ///< One for each node of the picture.
  std::priority_queue<Candidate> waiting_;
  std::size_t arrivals_ = 0;
};

template <class S>
using SearchedGame = std::remove_cvref_t<decltype(std::declval<const S&>().position())>;

template <class S, class G>
Picture picture_of(const S& search, const PictureOptions<G>& options, const TakeBoard& take_board) {
  if (options.nodes == 0) throw Error("make_picture: nodes must be at least 1, but is 0");
  const auto report = search.report();
  const bool follow_report = options.best_line.empty() && !report.moves.empty();
  const bool has_values = Plain<ValuesOf<G>> && !known_equal(options.values, ValuesOf<G>{});
  return PictureMaker<G, decltype(search.root())>(
             options, has_values ? options.values : search.values(),
             follow_report ? report.moves.front().line : options.best_line)
      .make(search.position(), search.root(), report.value, report.utility, take_board);
}

}  // namespace detail

/// The best line of a `Search`, in up to half of `options.nodes`, and then its most visited nodes.
/// The cost does not grow with the tree, which other threads may search meanwhile.
template <class S>
[[nodiscard]] Picture make_picture(const S& search,
                                   const PictureOptions<detail::SearchedGame<S>>& options = {}) {
  return detail::picture_of(search, options,
                            [](PictureNode& node, std::size_t /*index*/, PictureBoard board) {
                              node.board = std::move(board);
                            });
}

}  // namespace hornbeam
