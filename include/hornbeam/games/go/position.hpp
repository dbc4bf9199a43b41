#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/core/game.hpp"
#include "hornbeam/games/go/handicap.hpp"
#include "hornbeam/games/go/keys.hpp"
#include "hornbeam/games/go/list_moves.hpp"
#include "hornbeam/games/go/move_filter.hpp"
#include "hornbeam/games/go/setup.hpp"
#include "hornbeam/games/go/values.hpp"

namespace hornbeam::go {

/// How to take a move that comes from outside. KataGo's front ends have all three on.
struct MoveOptions {
  /// Under territory scoring, two passes do not enter the encore.
  bool prevent_cleanup = false;
  /// Black's stones before White's first one count as handicap. As in KataGo, a change of turn
  /// counts afresh from the board, so with a white stone on it there is no handicap any more.
  bool black_run_is_handicap = false;
  /// Accepts what KataGo does: any repetition, a ko retaken at once, and the suicide of several
  /// stones. An occupied point and the suicide of one stone are still refused.
  bool lenient = false;
};

/// See `Position::open_for_search`.
struct PassOptions {
  bool conservative_pass = false;
};

namespace detail {
struct Inside;
}  // namespace detail

/// A game of Go from its setup to the present move. It is a `hornbeam::Game`.
class Position {
 public:
  using Move = go::Move;

  Position() : Position(Setup{}) {}
  /// Throws for a bad size, komi or rules, and for stones that overlap or have no liberty.
  explicit Position(Setup setup)
      : setup_(std::move(setup)),
        referee_(detail::board_of(setup_), setup_.rules, setup_.to_move,
                 setup_.lost_stones[0] - setup_.lost_stones[1]) {}

  [[nodiscard]] int to_move() const { return player_of(color_to_move()); }

  /// Row by row from the top left, then the pass. A finished game has them too.
  void legal_moves(MoveList<Move>& moves) const {
    detail::list_moves(referee_.legal_points(), width(), height(), moves);
    if (filter_ && move_count() > filter_root_)
      filter_->narrow(color_to_move(), moves, move_count() - filter_root_);
  }

  /// A stone played in a finished game opens it again.
  void play(Move move) { referee_.play(move, false); }

  /// Takes back the last move, whoever played it. Throws if there is none.
  void undo() {
    if (move_count() == 0) throw Error("there is no move to take back");
    while (now().action == detail::Action::change_of_turn) referee_.undo();
    referee_.undo();
    if (!given_.empty() && given_.back().step >= referee_.steps().size()) {
      if (given_.back().out_of_turn) referee_.undo();
      given_.pop_back();
    }
    handicap_.rewind(referee_.steps());
  }

  /// The result by the rules, counting the board as it stands; but see `open_for_search`.
  [[nodiscard]] std::optional<Outcome> outcome() const {
    if (!game_over() || is_searched_on()) return std::nullopt;
    if (no_result()) return Outcome{.no_result = true};
    return Outcome{.white_margin = white_margin()};
  }

  /// Covers the stones, rules, komi, bans and passes, and as much of the history as a cycle through
  /// a space of at most 11 points could meet. Longer cycles are not told apart until they ban a
  /// move: to cover those too would leave no transpositions at all.
  [[nodiscard]] std::uint64_t transposition_key() const {
    const std::uint64_t board = (width() * 32 + height()) * 2 + (game_over() && is_searched_on());
    return detail::combine(detail::history_key(referee_),
                           board << 32 | std::bit_cast<std::uint32_t>(effective_komi()));
  }

  /// The last two moves and the stones around the last; 0 after a pass.
  [[nodiscard]] std::uint64_t pattern_key() const { return detail::pattern_key(referee_); }

  [[nodiscard]] std::string move_text(Move move) const { return to_vertex(move, height()); }

  /// Plays for either colour. If the move is illegal, throws with its number, colour, vertex and
  /// the cause, and changes nothing. A move out of turn is preceded by `set_to_move`.
  void play_checked(Turn turn, const MoveOptions& options = {}) {
    const bool out_of_turn = turn.color != color_to_move();
    if (out_of_turn) referee_.change_turn();
    if (const std::string cause = fault(turn, options.lenient); !cause.empty()) {
      if (out_of_turn) referee_.undo();
      throw Error("move " + std::to_string(move_count() + 1) + ", " + color_name(turn.color) + " " +
                  move_text(turn.move) + ", is illegal: " + cause);
    }
    const bool counts = options.black_run_is_handicap;
    if (counts && out_of_turn) handicap_.recount(referee_.steps(), referee_.board());
    given_.push_back({referee_.steps().size(), options, out_of_turn});
    referee_.play(turn.move, options.prevent_cleanup);
    if (counts && turn.color == Color::black && !turn.move.is_pass()) {
      handicap_.add_stone(referee_.steps());
    }
  }

  /// If the other player was to move, the ko rule, the count of passes and a network forget the
  /// moves so far. They stay in `history()` and can be taken back.
  void set_to_move(Color color) {
    if (color == color_to_move()) return;
    if (now().action == detail::Action::change_of_turn) {
      referee_.undo();
      return handicap_.rewind(referee_.steps());
    }
    referee_.change_turn();
    if (given_.empty() || !given_.back().options.black_run_is_handicap) return;
    handicap_.recount(referee_.steps(), referee_.board());
  }

  /// Takes the place of the count, until the last move is taken back.
  void set_handicap(int stones) {
    if (stones < 0 || stones > width() * height()) {
      throw Error("a handicap of " + std::to_string(stones) + " stones does not fit a " +
                  detail::size_text(width(), height()) + " board");
    }
    handicap_.set(referee_.steps(), stones);
  }

  void set_komi(float komi) { setup_.komi = detail::checked_komi(komi); }

  /// Replays the game leniently under `rules`. Throws, and changes nothing, if that would lead to
  /// other stones, as it can once a ko has been fought in the encore.
  void set_rules(const Rules& rules) {
    Setup changed = setup_;
    changed.rules = rules;
    Position replay(std::move(changed));
    auto given = given_.begin();
    for (int i = 1; i < referee_.steps().size(); ++i) {
      const detail::Step& step = referee_.steps()[i];
      if (step.action == detail::Action::change_of_turn) {
        replay.referee_.change_turn();
        continue;
      }
      MoveOptions options =
          given != given_.end() && given->step == i ? given++->options : MoveOptions{};
      options.lenient = true;
      replay.play_checked(step.turn, options);
      if (replay.now().stones_key == step.stones_key) continue;
      throw Error("move " + std::to_string(step.moves) + " has another effect under " +
                  rules_text(rules));
    }
    replay.given_ = given_;
    replay.handicap_ = handicap_;
    *this = std::move(replay);
  }

  /// For an engine's own copy of a game, before it searches from here. Two passes end a game by the
  /// rules, but among people dead stones are then removed, which `outcome()` does not do. So from
  /// now on `outcome()` stays empty, and the evaluator judges, in this position, after any friendly
  /// second pass, and with `conservative_pass` after a pass from this position. One more pass ends
  /// the game. `game_over()` is not affected.
  void open_for_search(const PassOptions& options = {}) {
    search_root_ = move_count();
    conservative_pass_ = options.conservative_pass;
  }

  /// For an engine's own copy too: in the positions that follow this one, `legal_moves` keeps to
  /// the filter. Here it lists all, so that the priors stay the network's; the search's
  /// `restrict_root` takes `allowed_moves`.
  void filter_lines(const MoveFilter& filter) {
    filter_ = filter.depth() > 1 ? std::make_shared<const MoveFilter>(filter) : nullptr;
    filter_root_ = move_count();
  }

  [[nodiscard]] int width() const { return setup_.width; }
  [[nodiscard]] int height() const { return setup_.height; }
  [[nodiscard]] const Rules& rules() const { return setup_.rules; }
  [[nodiscard]] float komi() const { return setup_.komi; }
  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] Color color_to_move() const { return now().to_move; }
  [[nodiscard]] Color at(Move point) const {
    return is_on_board(point) ? referee_.board().at(detail::point_of(point)) : Color::none;
  }
  [[nodiscard]] bool is_legal(Move move) const {
    return move.is_pass() || (is_on_board(move) && referee_.is_legal(detail::point_of(move)));
  }

  /// Those of the chain at `point`; 0 if no stone is there.
  [[nodiscard]] int liberties(Move point) const {
    const Color color = at(point);
    if (color == Color::none) return 0;
    const detail::Board& board = referee_.board();
    return board.liberties(board.chain(color, detail::point_of(point))).count();
  }
  /// Where the player to move may not take back a ko at once. Empty in the encore.
  [[nodiscard]] std::optional<Move> ko_point() const {
    if (referee_.ko_point() == detail::no_point) return std::nullopt;
    return detail::move_of(referee_.ko_point());
  }

  [[nodiscard]] int move_count() const { return now().moves; }
  [[nodiscard]] std::vector<Turn> history() const {
    std::vector<Turn> turns;
    for (int i = 1; i < referee_.steps().size(); ++i) {
      const detail::Step& step = referee_.steps()[i];
      if (step.action != detail::Action::change_of_turn) turns.push_back(step.turn);
    }
    return turns;
  }

  /// The number of stones that `color` has lost.
  [[nodiscard]] int lost_stones(Color color) const {
    int lost = color == Color::none ? 0 : setup_.lost_stones[player_of(color)];
    for (int i = 1; i < referee_.steps().size(); ++i) {
      const detail::Step& step = referee_.steps()[i];
      if (step.effect.suicide == (step.turn.color == color)) lost += step.effect.removed.count();
    }
    return lost;
  }

  /// 0 in normal play; 1 and 2 in the encore of territory scoring.
  [[nodiscard]] int phase() const { return now().phase; }
  /// Whether a pass now would end this phase, and in the last phase the game.
  [[nodiscard]] bool pass_would_end_phase() const { return referee_.pass_would_end_phase(); }
  [[nodiscard]] bool game_over() const { return now().ending > detail::Ending::held; }
  [[nodiscard]] bool no_result() const { return now().ending == detail::Ending::no_result; }
  /// Whether the game is over, or only `prevent_cleanup` has kept it from its next phase.
  [[nodiscard]] bool play_has_stopped() const { return now().ending != detail::Ending::none; }

  /// The number of handicap stones: 0, or at least 2.
  [[nodiscard]] int handicap() const { return handicap_.stones(); }

  /// All that White gets beside points on the board: komi, the handicap bonus, a button that was
  /// taken and, under territory scoring, a point for each stone that Black has played more.
  [[nodiscard]] float effective_komi() const {
    float total = komi() + detail::handicap_points(rules(), handicap());
    if (now().button_holder != Color::none) total += half_point_for(now().button_holder);
    return total + (rules().scoring == Scoring::territory ? now().stone_count : 0);
  }

  /// The score if the game ended now. Only stones inside pass-alive areas count as dead.
  [[nodiscard]] float white_margin() const {
    const float button = referee_.button_available() ? half_point_for(color_to_move()) : 0;
    return count().white_lead() + effective_komi() + button;
  }

  /// Whom `white_margin` credits with each point, in row-major order.
  [[nodiscard]] std::vector<Color> scoring_map() const { return colors(count().owned); }

  /// Whose each point is, in row-major order, even if that player always passes.
  [[nodiscard]] std::vector<Color> pass_alive_map() const {
    return colors({detail::pass_alive_area(referee_.board(), Color::black, rules().suicide),
                   detail::pass_alive_area(referee_.board(), Color::white, rules().suicide)});
  }

 private:
  friend struct detail::Inside;

  /// What is known of a move that came through `play_checked`.
  struct Given {
    int step;
    MoveOptions options;
    bool out_of_turn;
  };

  static float half_point_for(Color color) { return color == Color::white ? 0.5f : -0.5f; }

  [[nodiscard]] const detail::Step& now() const { return referee_.now(); }
  [[nodiscard]] bool is_on_board(Move move) const { return move.x < width() && move.y < height(); }
  [[nodiscard]] detail::ScoringMap count() const {
    return detail::scoring_map(referee_.board(), rules(), referee_.settled_stones());
  }

  [[nodiscard]] bool is_searched_on() const {
    if (search_root_ < 0) return false;
    if (move_count() == search_root_ || now().ending == detail::Ending::friendly) return true;
    return conservative_pass_ && move_count() == search_root_ + 1 && now().turn.move.is_pass();
  }

  [[nodiscard]] std::string fault(Turn turn, bool lenient) const {
    if (turn.color == Color::none) return "it has no colour";
    if (is_legal(turn.move)) return {};
    if (!is_on_board(turn.move))
      return "it is off the " + detail::size_text(width(), height()) + " board";
    if (at(turn.move) != Color::none) return "the point is occupied";
    const detail::Point point = detail::point_of(turn.move);
    const detail::Effect effect = referee_.board().preview(turn.color, point);
    if (effect.suicide && effect.removed.is_single()) return "it is suicide";
    if (lenient) return {};
    if (effect.suicide && !rules().suicide) return "it is suicide";
    if (point == referee_.ko_point()) return "it retakes a ko at once";
    return phase() == 0 ? "it repeats a position (superko)"
                        : "this ko was taken from the same position earlier in the encore";
  }

  [[nodiscard]] std::vector<Color> colors(const detail::Sides& sides) const {
    std::vector<Color> map(width() * height(), Color::none);
    for (const Color color : {Color::black, Color::white}) {
      sides[player_of(color)].for_each([&](detail::Point point) {
        map[detail::move_of(point).index(width(), height())] = color;
      });
    }
    return map;
  }

  Setup setup_;
  detail::Referee referee_;
  std::vector<Given> given_;
  detail::Handicap handicap_{referee_.board()};
  int search_root_ = -1;
  bool conservative_pass_ = false;
  int filter_root_ = 0;
  std::shared_ptr<const MoveFilter> filter_;
};

/// The way in for the library's own encoders.
struct detail::Inside {
  static const Referee& of(const Position& position) { return position.referee_; }
};

/// The legal moves that a filter leaves at the root of a search; maybe none.
inline std::vector<Move> allowed_moves(const Position& root, const MoveFilter& filter) {
  MoveList<Move> legal;
  root.legal_moves(legal);
  return filter.allowed(root.color_to_move(), legal, 0);
}

/// A vertex as in GTP, or "pass". Throws unless it is on the board; it need not be legal.
inline Move parse_move(const Position& position, std::string_view text) {
  return parse_vertex(text, position.width(), position.height());
}

}  // namespace hornbeam::go

template <>
struct hornbeam::GameTraits<hornbeam::go::Position>
    : hornbeam::Traits<
          hornbeam::TraitFlags{
              .undo = true, .move_text = true, .transposition_key = true, .pattern_key = true},
          hornbeam::go::Values> {};
