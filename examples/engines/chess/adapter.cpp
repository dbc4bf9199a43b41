#include "engines/chess/adapter.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/notation.hpp"

#include "engines/chess/uci/parser.hpp"

namespace hornbeam::chess_engine {
namespace {

std::string square_text(const Position& position, chess::Square square, bool colour) {
  const std::optional<chess::Piece> piece = position.piece_at(square);
  const auto type = static_cast<std::size_t>(piece ? piece->type : chess::PieceType::pawn);
  const bool white = piece && piece->player == chess::white;
  if (!colour) return {' ', piece ? (white ? "PNBRQK" : "pnbrqk")[type] : '.'};
  constexpr std::array figures{"♟", "♞", "♝", "♜", "♛", "♚"};
  const bool dark = (chess::file_of(square) + chess::rank_of(square)) % 2 == 0;
  return std::string(dark ? "\x1b[48;5;137m" : "\x1b[48;5;180m") +
         (white ? "\x1b[38;5;231m " : "\x1b[38;5;16m ") + (piece ? figures[type] : " ") + ' ';
}

std::vector<std::string> draw_board(const Position& position, bool colour) {
  std::vector<std::string> lines;
  for (int rank = 7; rank >= 0; --rank) {
    std::string& line = lines.emplace_back(std::to_string(rank + 1) + ' ');
    for (int file = 0; file < 8; ++file) line += square_text(position, 8 * rank + file, colour);
    if (colour) line += "\x1b[0m";
  }
  lines.emplace_back(colour ? "   a  b  c  d  e  f  g  h" : "   a b c d e f g h");
  lines.push_back(chess::to_fen(position));
  return lines;
}

std::string summary_of(const Position& position) {
  const bool white = position.to_move() == chess::white;
  const std::string mover = white ? "White" : "Black";
  const std::optional<chess::Ending> ending = position.ending();
  if (ending == chess::Ending::checkmate) return mover + " is checkmated.";
  if (ending == chess::Ending::stalemate) return mover + " is stalemated.";
  return mover + " to move" + (ending ? " in a game that is drawn by rule" : "") +
         ". Scores are for " + mover + ".";
}

/// Such as "12... Nf6 13. e5".
std::string numbered_line(Position position, const std::vector<Move>& line) {
  std::vector<std::string> words;
  for (const Move move : line) {
    const bool white = position.to_move() == chess::white;
    words.push_back((white || words.empty() ? drawing::move_number(position) : "") +
                    chess::to_san(position, move));
    position.play(move);
  }
  return tools::join(words);
}

tools::Json chances(const Wdl& value) {
  return {tools::json_number(std::max(value.win(), 0.0f)), tools::json_number(value.draw),
          tools::json_number(std::max(value.loss(), 0.0f))};
}

tools::MoveView view_of(const Position& position, const MoveReport<Position>& move, bool chess960) {
  const int mate = mate_in(move);
  const int score = centipawns(move);
  const auto [win, draw, loss] = chess::thousandths(move.value);
  tools::MoveView view{
      .move = to_uci(move.move, chess960),
      .label = chess::to_san(position, move.move),
      .line_label = numbered_line(position, move.line),
      .cells = {mate != 0 ? "#" + std::to_string(mate)
                          : fmt::format("{}{:.2f}", score > 0 ? "+" : "", score / 100.0),
                tools::percent(win / 1000.0), tools::percent(draw / 1000.0),
                tools::percent(loss / 1000.0)}};
  for (const Move next : move.line) view.line.push_back(to_uci(next, chess960));
  view.fields = {{"san", view.label}, {"wdl", chances(move.value)}};
  view.fields[mate != 0 ? "mate" : "cp"] = mate != 0 ? mate : score;
  return view;
}

}  // namespace

/// The start, two middle games and an ending.
std::vector<Position> Adapter::bench_positions() {
  std::vector<Position> positions;
  for (const char* text :
       {"startpos",
        "startpos moves d4 d5 c4 e6 Nc3 Nf6 cxd5 exd5 Bg5 c6 e3 Be7 Bd3 Nbd7 Qc2 O-O Nge2 Re8",
        "startpos moves e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 g6 Be3 Bg7 f3 O-O Qd2 Nc6 O-O-O d5",
        "fen 8/5pk1/1r4p1/p6p/R6P/1P3KP1/5P2/8 w - - 2 41"}) {
    Warnings none;
    positions.push_back(parse_position(text, false, none));
  }
  return positions;
}

tools::Model<Position> Adapter::load(const tools::Settings& settings) const {
  tools::Model<Position> model = load_model(options_with(settings));
  loaded = model.info;
  if (!tables) tables = open_tables(options.tables);
  if (!*tables) return model;
  model.fit = [fit = model.fit, probed = *tables](const tools::Settings& wanted, const auto&) {
    return fit(wanted, [&](AnyEvaluator<Position> device, bool /*is_in_pool*/) {
      return chess::with_tablebases(std::move(device), probed);
    });
  };
  model.evaluator = model.fitted_to(settings);
  return model;
}

chess::PlayerOptions Adapter::player_options(const tools::Settings& settings) const {
  Options in_force = options_with(settings);
  in_force.take_defaults_for(loaded);
  return in_force.player_options(in_force.common);
}

ChessSearch Adapter::make_search(const Position& position, const tools::Settings& settings) const {
  chess::PlayerOptions player = player_options(settings);
  root = position;
  ChessSearch search(fits_first_trees ? position : chess::played_on(position), player.search,
                     player.rule);
  // Without estimates, the moves-left effect would go by the depth of the search alone.
  if (!loaded.has_moves_left) player.values.moves_left = {};
  player.values.rescale = chess::rescale_for(player.contempt, position.to_move());
  search.set_values(player.values);
  restrict_by_tables(search);
  return search;
}

void Adapter::restrict_by_tables(ChessSearch& search) const {
  ranking = {};
  const Tables probed = tables.value_or(nullptr);
  if (!probed) return;
  earlier_hits = probed->hits();
  if (!search.options().play_on && search.position().outcome()) return;
  ranking = chess::rank_moves(*probed, search.position(), {.fast_play = options.player.fast_play});
  if (!ranking.moves.empty()) search.restrict_root(ranking.moves);
}

void Adapter::rank(const ChessSearch& search, Report<Position>& report) const {
  const int player = search.position().to_move();
  chess::prefer_nearest_table_win(report);
  chess::add_table_results(report, ranking, search.values(), player);
  chess::prefer_safely(report, search.position(), report.best_move);
  chess::remove_contempt(report, search.values(), player, options.output.objectivity);
}

tools::View Adapter::view(const ChessSearch& /*search*/, const Report<Position>& report,
                          const tools::ViewOptions& wanted) const {
  const Position& position = root;
  tools::View view{.board = draw_board(position, wanted.colour),
                   .summary = summary_of(position),
                   .columns = {"Score", "Win", "Draw", "Loss"}};
  view.fields = {{"fen", chess::to_fen(position)}, {"wdl", chances(report.value)}};
  if (const Tables probed = tables.value_or(nullptr))
    view.fields["tbhits"] = probed->hits() - earlier_hits;
  for (std::size_t i = 0; i < std::min(wanted.moves, report.moves.size()); ++i) {
    view.moves.push_back(
        view_of(position, report.moves[i], options.chess960 || position.chess960()));
  }
  return view;
}

}  // namespace hornbeam::chess_engine
