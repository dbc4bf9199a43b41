#include "engines/chess/reviewer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "hornbeam/games/chess/pgn.hpp"

#include "engines/chess/annotated_pgn.hpp"

namespace hornbeam::chess_engine {
namespace {

tools::RecordedGame recorded(const chess::PgnGame& game, std::size_t number) {
  tools::RecordedGame record{.number = number, .warnings = game.warnings};
  // A question mark stands for what is unknown.
  const auto known = [&](const char* name) {
    return std::string(game.tag(name).starts_with('?') ? "" : game.tag(name));
  };
  record.players = {known("White"), known("Black")};
  if (game.result != "*") record.result = game.result;
  for (const char* name : {"Event", "Date"}) record.facts.push_back(known(name));
  int player = game.start.to_move();
  for (const Move move : game.moves) {
    record.moves.push_back({std::bit_cast<tools::MoveCode>(move), player, move != Move{}});
    player ^= 1;
  }
  return record;
}

/// The inverse of lichess's curve, so that its graph shows the same win rate. The scale of UCI's
/// scores would not do: with a network that seldom draws, it gives five pawns at 60%.
float pawns_for(float winrate) {
  const float share = std::clamp(winrate, 1e-4f, 1 - 1e-4f);
  return std::log(share / (1 - share)) / 0.368208f;
}

tools::Candidate candidate_of(const MoveReport<Position>& move) {
  const float winrate = drawing::winrate(move.value);
  tools::Candidate candidate{.score = {winrate, pawns_for(winrate), mate_in(move)},
                             .visits = move.visits};
  for (const Move next : move.line) candidate.line.push_back(std::bit_cast<tools::MoveCode>(next));
  return candidate;
}

class Reviewer final : public tools::Reviewer {
 public:
  explicit Reviewer(const Adapter& adapter) : adapter_(adapter) {}

  [[nodiscard]] tools::ReviewStyle style() const override { return {".pgn", {"White", "Black"}}; }

  void read(tools::GameFile file, tools::GameCounter& counter,
            const RecordSink<tools::RecordedGame>& take) override {
    pgn_ = std::make_unique<AnnotatedPgn>(std::move(file.text));
    const auto on_game = [&](const chess::PgnGame& game) {
      if (!counter.wants_next()) return;
      pgn_->add_game(game.offsets);
      games_.push_back({game.start, game.moves});
      take.record(recorded(game, counter.number()));
    };
    const auto on_fault = [&](const std::string& cause) {
      if (counter.wants_next()) take.skipped(cause);
    };
    chess::for_each_pgn_game(pgn_->source(), file.name, {on_game, on_fault});
  }

  [[nodiscard]] std::vector<std::vector<std::string>> comments() const override {
    return pgn_->comments();
  }
  void annotate(std::size_t game, const tools::GameReview& review) override {
    pgn_->annotate(game, review);
  }
  [[nodiscard]] std::string annotated() const override { return pgn_->text(); }

  [[nodiscard]] std::string without_notes(std::string_view text,
                                          tools::GameCounter counter) const override {
    AnnotatedPgn pgn{std::string(text)};
    std::size_t count = 0;
    const auto on_game = [&](const chess::PgnGame& game) {
      if (!counter.wants_next()) return;
      pgn.add_game(game.offsets);
      pgn.annotate(count++, {});
    };
    chess::for_each_pgn_game(
        text, "", {on_game, [&](const std::string& /*cause*/) { counter.wants_next(); }});
    return pgn.text();
  }

  void go_to(std::size_t game, std::size_t ply) override {
    position_ = games_[game].start;
    for (std::size_t i = 0; i < ply; ++i) position_.play(games_[game].moves[i]);
  }
  void play(tools::MoveCode move) override { position_.play(std::bit_cast<Move>(move)); }

  [[nodiscard]] tools::MoveName name_of(tools::MoveCode code) const override {
    const auto move = std::bit_cast<Move>(code);
    const bool is_null = move == Move{};
    return {.protocol = to_uci(move, adapter_.options.chess960 || position_.chess960()),
            .text = chess::to_san(position_, move),
            .number = drawing::move_number(position_),
            .from = is_null ? -1 : drawing::cell_of(move.from()),
            .to = is_null ? -1 : drawing::cell_of(move.destination())};
  }

  [[nodiscard]] PictureBoard board() const override { return drawing::board(position_, {}); }

  [[nodiscard]] std::optional<tools::Score> result() const override {
    // Players who have passed the fifty-move count do not claim it at each further move.
    const bool is_past = position_.halfmove_clock() > 100;
    const auto ending = is_past ? chess::played_on(position_).ending() : position_.ending();
    if (!ending) return std::nullopt;
    return ending == chess::Ending::checkmate ? tools::Score{1, 0, 1} : tools::Score{};
  }

  tools::ModelInfo load(const tools::Settings& settings) override {
    const tools::Model<Position> model = adapter_.load(settings);
    chess::PlayerOptions options = adapter_.player_options(settings);
    options.contempt.elo = 0;  // A review takes no side.
    options.tablebases = adapter_.tables.value_or(nullptr);
    player_ = std::make_unique<chess::Player>(model.evaluator, options);
    return model.info;
  }

  tools::Finding search(const tools::Settings& settings, const tools::Limits& limits) override {
    Report<Position> report =
        player_->analyze(position_, tools::until_interrupt<Position>(settings, limits));
    chess::prefer_safely(report, player_->search().position(), report.best_move);
    return tools::finding_of(report, candidate_of);
  }

 private:
  struct MainLine {
    Position start;
    std::vector<Move> moves;
  };

  const Adapter& adapter_;
  std::unique_ptr<AnnotatedPgn> pgn_;
  std::vector<MainLine> games_;
  Position position_;
  std::unique_ptr<chess::Player> player_;
};

}  // namespace

std::unique_ptr<tools::Reviewer> make_reviewer(const Adapter& adapter) {
  return std::make_unique<Reviewer>(adapter);
}

}  // namespace hornbeam::chess_engine
