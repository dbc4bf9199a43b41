#include "engines/go/reviewer.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "hornbeam/games/go/sgf.hpp"
#include "hornbeam/games/go/sgf_notes.hpp"
#include "hornbeam/play/go/tree_ownership.hpp"

namespace hornbeam::go_engine {
namespace {

/// Cuts the game before its first illegal move, with a warning. Throws if its setup is at fault.
void keep_legal_part(go::SgfGame& game, go::ReplayOptions replay) {
  const auto fault_within = [&](std::size_t moves) -> std::string {
    try {
      replay.moves = moves;
      static_cast<void>(game.position(replay));
      return {};
    } catch (const Error& error) {
      return error.what();
    }
  };
  std::size_t illegal = game.moves.size();
  const std::string fault = fault_within(illegal);
  if (fault.empty()) return;
  std::size_t legal = 0;
  while (legal + 1 < illegal) {
    const std::size_t middle = (legal + illegal) / 2;
    (fault_within(middle).empty() ? legal : illegal) = middle;
  }
  if (legal == 0) throw Error(fault);
  game.moves.resize(legal);
  game.warnings.push_back(fault + "; only the moves before it are reviewed");
}

/// The moves before White's first stone, if Black has placed several by then.
std::size_t handicap_moves(const std::vector<go::Turn>& turns) {
  std::size_t stones = 0;
  for (std::size_t i = 0; i < turns.size(); ++i) {
    if (turns[i].move.is_pass()) continue;
    if (turns[i].color == go::Color::white) return stones > 1 ? i : 0;
    ++stones;
  }
  return stones > 1 ? turns.size() : 0;
}

tools::RecordedGame recorded(const go::SgfGame& game, std::size_t number) {
  const auto info = [&](const char* name) {
    const auto entry = game.info.find(name);
    return entry == game.info.end() ? "" : std::string(tools::trim(entry->second));
  };
  tools::RecordedGame record{.number = number,
                             .players = {info("PB"), info("PW")},
                             .result = info("RE") == "?" ? "" : info("RE"),
                             .facts = {info("EV"), info("DT")},
                             .warnings = game.warnings};
  const std::size_t placed = handicap_moves(game.moves);
  for (std::size_t i = 0; i < game.moves.size(); ++i) {
    const auto [color, move] = game.moves[i];
    const bool moves_again = i + 1 < game.moves.size() && game.moves[i + 1].color == color;
    record.moves.push_back({.code = std::bit_cast<tools::MoveCode>(move),
                            .player = go::player_of(color),
                            .is_judged = i >= placed,
                            .leads_on = !moves_again});
  }
  for (const go::SgfGame::Edit& edit : game.edits) {
    if (edit.after_moves > 0 && edit.after_moves <= record.moves.size())
      record.moves[edit.after_moves - 1].leads_on = false;
  }
  return record;
}

/// The line ends at a pass, since what follows that depends on the rules' end of the game.
tools::Candidate candidate_of(const MoveReport<go::Position>& move) {
  tools::Candidate candidate{.score = {move.value.winrate(), move.value.lead},
                             .visits = move.visits};
  for (const go::Move next : move.line) {
    candidate.line.push_back(std::bit_cast<tools::MoveCode>(next));
    if (next.is_pass()) break;
  }
  return candidate;
}

go::SgfNote note_with(const tools::Score& score, int player) {
  const tools::Score blacks = score.for_first(player);
  return {.black_winrate = blacks.winrate, .black_lead = blacks.lead};
}

go::SgfNote note_on(const tools::ReviewedMove& move) {
  go::SgfNote note = note_with(move.played().score, move.player);
  if (move.mark == Mark::none) return note;
  using enum go::SgfNote::Judgement;
  note.judgement = std::array{none, doubtful, bad, very_bad}[static_cast<std::size_t>(move.mark)];
  note.remark = move.remark;
  go::Color color = move.player == 0 ? go::Color::black : go::Color::white;
  for (const tools::MoveCode code : move.best().line) {
    note.variation.push_back({color, std::bit_cast<go::Move>(code)});
    color = go::opponent(color);
  }
  return note;
}

/// Where the readable games of a text start.
std::vector<std::size_t> offsets_in(std::string_view text, const std::string& name,
                                    tools::GameCounter counter = tools::GameCounter(0)) {
  std::vector<std::size_t> offsets;
  const auto on_game = [&](const go::SgfGame& game) {
    if (counter.wants_next()) offsets.push_back(game.offset);
  };
  go::for_each_sgf_game(text, name,
                        {on_game, [&](const std::string& /*cause*/) { counter.wants_next(); }},
                        {.stops_at_bad_move = true});
  return offsets;
}

class Reviewer final : public tools::Reviewer {
 public:
  explicit Reviewer(const Adapter& adapter) : adapter_(adapter) {}

  [[nodiscard]] tools::ReviewStyle style() const override {
    return {".sgf", {"Black", "White"}, true, point_thresholds};
  }

  void read(tools::GameFile file, tools::GameCounter& counter,
            const RecordSink<tools::RecordedGame>& take) override {
    text_ = file.was_utf16 ? go::declare_utf8(file.text, offsets_in(file.text, file.name))
                           : std::move(file.text);
    bool named_encoding = false;
    const auto on_game = [&](go::SgfGame game) {
      if (!counter.wants_next()) return;
      if (!game.encoding_warning.empty() && !std::exchange(named_encoding, true))
        game.warnings.push_back(game.encoding_warning);
      try {
        keep_legal_part(game, adapter_.replay_options());
      } catch (const Error& error) {
        return take.skipped(error.what());
      }
      adapter_.expect_size(game.width, game.height);
      take.record(recorded(games_.emplace_back(std::move(game)), counter.number()));
    };
    const auto on_fault = [&](const std::string& cause) {
      if (counter.wants_next()) take.skipped(cause);
    };
    go::for_each_sgf_game(text_, file.name, {on_game, on_fault}, {.stops_at_bad_move = true});
  }

  [[nodiscard]] std::vector<std::vector<std::string>> comments() const override {
    std::vector<std::size_t> offsets(games_.size());
    std::ranges::transform(games_, offsets.begin(), &go::SgfGame::offset);
    return go::sgf_comments(text_, offsets);
  }

  void annotate(std::size_t game, const tools::GameReview& review) override {
    const tools::ReviewedMove& first = review.moves.front();
    go::SgfNotes notes{games_[game].offset, note_with(first.best().score, first.player)};
    for (const tools::ReviewedMove& move : review.moves) notes.moves.push_back(note_on(move));
    notes_.push_back(std::move(notes));
  }

  [[nodiscard]] std::string annotated() const override { return go::annotate_sgf(text_, notes_); }

  [[nodiscard]] std::string without_notes(std::string_view text,
                                          tools::GameCounter counter) const override {
    std::vector<go::SgfNotes> none;
    for (const std::size_t offset : offsets_in(text, "", counter)) none.push_back({offset});
    return go::annotate_sgf(text, none);
  }

  void go_to(std::size_t game, std::size_t ply) override {
    position_ = games_[game].position(adapter_.replay_options(ply));
    ply_ = ply;
  }

  void play(tools::MoveCode move) override {
    go::MoveOptions options = adapter_.replay_options().play;
    options.lenient = true;
    position_.play_checked({position_.color_to_move(), std::bit_cast<go::Move>(move)}, options);
    ++ply_;
  }

  [[nodiscard]] tools::MoveName name_of(tools::MoveCode code) const override {
    const auto move = std::bit_cast<go::Move>(code);
    return {.protocol = position_.move_text(move),
            .text = position_.move_text(move),
            .number = std::to_string(ply_ + 1) + ' ',
            .to = move.is_pass() ? -1 : move.index(position_.width(), position_.height())};
  }

  [[nodiscard]] PictureBoard board() const override { return drawing::board(position_, {}); }

  /// The rules would count dead stones as alive, so the network judges a finished game too.
  [[nodiscard]] std::optional<tools::Score> result() const override { return std::nullopt; }

  tools::ModelInfo load(const tools::Settings& settings) override {
    const tools::Model<go::Position> model = adapter_.load(settings);
    player_.emplace(model.evaluator, adapter_.player_options(settings));
    return model.info;
  }

  tools::Finding search(const tools::Settings& settings, const tools::Limits& limits) override {
    const Report<go::Position> report = player_->analyze(
        position_, tools::until_interrupt<go::Position>(settings, limits), {.ownership = true});
    tools::Finding found = tools::finding_of(report, candidate_of);
    found.ownership = go::tree_ownership(player_->search().root(), go::Color::black).mean;
    return found;
  }

 private:
  const Adapter& adapter_;
  std::string text_;
  std::vector<go::SgfGame> games_;
  std::vector<go::SgfNotes> notes_;
  go::Position position_;
  std::size_t ply_ = 0;  ///< The position counts its moves only from the last setup.
  std::optional<go::Player> player_;
};

}  // namespace

std::unique_ptr<tools::Reviewer> make_reviewer(const Adapter& adapter) {
  return std::make_unique<Reviewer>(adapter);
}

}  // namespace hornbeam::go_engine
