#include <utility>

#include "hornbeam/games/go/sgf.hpp"
#include "hornbeam/nets/katago/evaluator.hpp"
#include "hornbeam/play/go/final_count.hpp"
#include "hornbeam/play/go/measured.hpp"
#include "hornbeam/play/go/tree_ownership.hpp"

#include "c/engine.hpp"
#include "engines/common/io/text.hpp"

namespace hornbeam::c {

std::string_view bundled_go_network();

namespace {

/// As people play: two passes end the game, and dead stones are taken off by agreement.
constexpr go::MoveOptions among_people{.prevent_cleanup = true};

class GoEngine final : public Engine {
 public:
  explicit GoEngine(katago::Evaluator network) : network_(std::move(network)) {}

  void set_position(std::string_view bytes, const std::string& name) override {
    std::optional<go::SgfGame> game;
    go::for_each_sgf_game(tools::decode_text(std::string(bytes), name), name,
                          first_game_into(game));
    game_ = game.value().position({.rules = usual_rules()});
  }

  void play(std::string_view move) override {
    game_.play_checked({game_.color_to_move(), parse_move(game_, move)}, among_people);
  }

  void undo() override { game_.undo(); }

  PositionFacts position() override {
    PositionFacts facts{.to_move = game_.to_move(),
                        .move_count = static_cast<std::size_t>(game_.move_count()),
                        .width = game_.width(),
                        .height = game_.height()};
    for (int i = 0; i < game_.width() * game_.height(); ++i) {
      const go::Color color = game_.at(go::Move::at(i % game_.width(), i / game_.width()));
      facts.board += color == go::Color::none ? '.' : color == go::Color::black ? 'X' : 'O';
    }
    MoveList<go::Move> legal;
    game_.legal_moves(legal);
    for (const go::Move move : legal) facts.legal_moves.push_back(name_of(move));
    if (game_.move_count() > 0) facts.last_move = name_of(game_.history().back().move);
    if (game_.play_has_stopped()) add_result(facts);
    facts.record =
        facts.result ? go::to_sgf(game_, {{"RE", facts.result_text}}) : go::to_sgf(game_);
    return facts;
  }

  Findings search(const Request& request) override {
    if (!player_ || request.tree != settings_) {
      player_.emplace(make_player(request.tree));
      settings_ = request.tree;
    }
    const auto describe = [&](const Report<go::Position>& report) {
      Findings findings = findings_of(report, report.value.win_minus_loss,
                                      [this](const auto& move) { return candidate(move); });
      if (request.ownership)
        findings.ownership = go::tree_ownership(player_->search().root(), go::Color::black).mean;
      return findings;
    };
    auto limits = request.run_options<go::Position>(describe);
    if (limits.batch == 0) limits.batch = network_.batch_size(game_.width(), game_.height());
    const go::Scope scope{.ownership = request.ownership};
    return describe(request.chooses ? player_->choose(game_, limits, scope)
                                    : player_->analyze(game_, limits, scope));
  }

 private:
  static go::Rules usual_rules() { return go::parse_rules("chinese"); }

  [[nodiscard]] go::Player make_player(const TreeSettings& settings) const {
    go::PlayerOptions options =
        network_.is_small() ? go::small_network_options() : go::PlayerOptions{};
    options.search = settings.applied_to(options.search);
    katago::EvaluatorOptions for_play = katago::options_for_play();
    for_play.seed = settings.seed;
    return go::Player(AnyEvaluator<go::Position>(with_cache(network_.with(for_play), settings)),
                      options);
  }

  /// By a player of its own, which leaves the tree alone.
  void add_result(PositionFacts& facts) const {
    const go::Count count = go::final_count(game_, [this](const go::Position& stones) {
      go::Player judge = make_player({.cache_bytes = std::size_t{1} << 20});
      judge.analyze(stones, {.visits = 64, .time = Seconds(2)}, {.ownership = true});
      return go::tree_ownership(judge.search().root(), stones.color_to_move()).mean;
    });
    facts.result = count.white_margin < 0 ? 1 : count.white_margin > 0 ? -1 : 0;
    facts.result_text =
        go::result_text({.white_margin = count.white_margin, .no_result = game_.no_result()});
    for (const go::Move stone : count.dead) {
      char& letter = facts.board[stone.index(game_.width(), game_.height())];
      letter = letter == 'X' ? 'x' : 'o';
    }
  }

  [[nodiscard]] MoveName name_of(go::Move move) const {
    return {game_.move_text(move), game_.move_text(move)};
  }

  [[nodiscard]] Candidate candidate(const MoveReport<go::Position>& move) const {
    Candidate made{.value = move.value.win_minus_loss, .score = move.value.lead};
    for (const go::Move next : move.line) made.line.push_back(name_of(next));
    return made;
  }

  katago::Evaluator network_;
  go::Position game_{{.rules = usual_rules()}};
  TreeSettings settings_;
  std::optional<go::Player> player_;
};

}  // namespace

Network load_go(const std::optional<std::filesystem::path>& file, const nn::Backend& backend) {
  const katago::Evaluator network(
      file ? katago::load(*file)
           : katago::parse_network(bundled_go_network(), "the bundled network"),
      backend);
  return {network.description(), [network] { return std::make_unique<GoEngine>(network); }};
}

}  // namespace hornbeam::c
