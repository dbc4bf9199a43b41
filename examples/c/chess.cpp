#include <algorithm>
#include <utility>

#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/pgn.hpp"
#include "hornbeam/nets/lc0/evaluator.hpp"
#include "hornbeam/play/chess/measured.hpp"

#include "c/engine.hpp"
#include "engines/common/io/text.hpp"

namespace hornbeam::c {

std::string_view bundled_chess_network();

namespace {

/// Loosely, so that a mistyped FEN gets a FEN's message.
bool looks_like_fen(std::string_view text) {
  return std::ranges::count(text, '/') >= 5 && text.find_first_of("[{.") == text.npos;
}

chess::Position last_position_of(std::string_view pgn, const std::string& name) {
  std::optional<chess::PgnGame> game;
  chess::for_each_pgn_game(pgn, name, first_game_into(game));
  if (!game) throw Error(name + ": is neither a FEN nor a game in PGN");
  if (!game->bad_move.empty()) throw Error(game->bad_move);
  return game->position();
}

chess::Position position_of_fen(std::string_view fen, const std::string& name) try {
  return chess::parse_fen(fen);
} catch (const Error& error) {
  throw Error(name + ": " + error.what());
}

MoveName name_of(const chess::Position& position, chess::Move move) {
  return {position.move_text(move), chess::to_san(position, move)};
}

std::string board_of(const chess::Position& position) {
  std::string board;
  for (const char letter : chess::to_fen(position)) {
    if (letter == ' ') break;
    const bool is_gap = letter >= '1' && letter <= '8';
    if (letter != '/') board.append(is_gap ? letter - '0' : 1, is_gap ? '.' : letter);
  }
  return board;
}

class ChessEngine final : public Engine {
 public:
  explicit ChessEngine(lc0::Evaluator network) : network_(std::move(network)) {}

  void set_position(std::string_view bytes, const std::string& name) override {
    const std::string text = tools::decode_text(std::string(bytes), name);
    game_ = looks_like_fen(text) ? position_of_fen(text, name) : last_position_of(text, name);
  }

  void play(std::string_view move) override {
    chess::check_room_for_move(game_);
    game_.play(chess::parse_move(game_, move));
  }

  void undo() override { game_.undo(); }

  PositionFacts position() override {
    const chess::PgnGame record = chess::to_pgn_game(game_);
    PositionFacts facts{.to_move = game_.to_move(),
                        .move_count = game_.move_count(),
                        .record = chess::to_pgn(record),
                        .board = board_of(game_),
                        .width = 8,
                        .height = 8};
    if (game_.outcome()) {
      facts.result = record.result == "1-0" ? 1 : record.result == "0-1" ? -1 : 0;
      facts.result_text = record.result;
    }
    MoveList<chess::Move> legal;
    game_.legal_moves(legal);
    for (const chess::Move move : legal) facts.legal_moves.push_back(name_of(game_, move));
    if (!record.moves.empty()) {
      chess::Position before = game_;
      before.undo();
      facts.last_move = name_of(before, record.moves.back());
    }
    return facts;
  }

  Findings search(const Request& request) override {
    if (!player_ || request.tree != settings_) make_player(request.tree);
    const auto describe = [this](const Report<chess::Position>& report) {
      return findings_of(report, report.value.win_minus_loss,
                         [this](const auto& move) { return candidate(move); });
    };
    const auto limits = request.run_options<chess::Position>(describe);
    return describe(request.chooses ? player_->choose(game_, limits)
                                    : player_->analyze(game_, limits));
  }

 private:
  void make_player(const TreeSettings& settings) {
    chess::PlayerOptions options =
        network_.is_small() ? chess::small_network_options() : chess::PlayerOptions{};
    options.search = settings.applied_to(options.search);
    player_.emplace(AnyEvaluator<chess::Position>(with_cache(network_, settings)), options);
    settings_ = settings;
  }

  [[nodiscard]] Candidate candidate(const MoveReport<chess::Position>& move) const {
    // Lc0's usual score rests on the draw rate, and so exaggerates with networks such as Maia.
    const int centipawns = chess::centipawns(move, chess::ScoreType::centipawn);
    Candidate made{.value = move.value.win_minus_loss,
                   .score = static_cast<float>(centipawns) / 100,
                   .mate = chess::mate_in(move)};
    chess::Position position = game_;
    for (const chess::Move next : move.line) {
      made.line.push_back(name_of(position, next));
      position.play(next);
    }
    return made;
  }

  lc0::Evaluator network_;
  chess::Position game_;
  TreeSettings settings_;
  std::optional<chess::Player> player_;
};

}  // namespace

Network load_chess(const std::optional<std::filesystem::path>& file, const nn::Backend& backend) {
  lc0::Evaluator network(
      file ? lc0::load(*file) : lc0::parse_network(bundled_chess_network(), "the bundled network"),
      backend, lc0::options_for_play());
  if (network.is_small()) network = network.with({chess::small_network_temperature});
  return {network.description(), [network] { return std::make_unique<ChessEngine>(network); }};
}

}  // namespace hornbeam::c
