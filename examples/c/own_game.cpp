#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "hornbeam/hornbeam.hpp"

#include "c/engine.hpp"
#include "engines/common/io/text.hpp"

namespace hornbeam::c {
namespace {

[[noreturn]] void refuse(const char* function, const std::string& answer) {
  throw Failure(HORNBEAM_FAILED, std::string("the game's function `") + function + "` " + answer);
}

int succeeded(int result, const char* function) {
  if (result < 0) refuse(function, "returned " + std::to_string(result));
  return result;
}

/// A state of the user's table of functions, as a `hornbeam::Game`.
class TableGame {
 public:
  using Move = std::int32_t;
  using State = std::vector<std::max_align_t>;

  TableGame(const hornbeam_game& table, const void* state)
      : table_(&table), state_(table.state_bytes / sizeof(std::max_align_t) + 1) {
    std::memcpy(state_.data(), state, table.state_bytes);
  }

  [[nodiscard]] int to_move() const {
    const int player = succeeded(table_->to_move(table_->user, state_.data()), "to_move");
    if (player > 1) refuse("to_move", "returned " + std::to_string(player) + ", not 0 or 1");
    return player;
  }

  void legal_moves(MoveList<Move>& moves) const {
    const std::size_t count =
        succeeded(table_->legal_moves(table_->user, state_.data(), moves.extend(table_->max_moves)),
                  "legal_moves");
    if (count > table_->max_moves)
      refuse("legal_moves", "returned " + std::to_string(count) + ", which is above `max_moves`");
    moves.truncate(count);
  }

  void play(Move move) { succeeded(table_->play(table_->user, state_.data(), move), "play"); }

  [[nodiscard]] std::optional<Outcome> outcome() const {
    float result = 0;
    if (succeeded(table_->outcome(table_->user, state_.data(), &result), "outcome") == 0) return {};
    if (!(std::abs(result) <= 1))
      refuse("outcome", "wrote " + tools::number_text(result) + ", not a result from -1 to 1");
    return Outcome{0, result};
  }

  [[nodiscard]] const State& state() const { return state_; }

 private:
  const hornbeam_game* table_;
  State state_;
};

struct TableEvaluator {
  struct Inputs {
    std::vector<TableGame::State> states;
    std::vector<hornbeam_leaf> leaves;
    std::vector<hornbeam_leaf*> pointers;
  };

  const hornbeam_game* table;

  static Inputs make_inputs(std::size_t rows) {
    return {std::vector<TableGame::State>(rows), std::vector<hornbeam_leaf>(rows),
            std::vector<hornbeam_leaf*>(rows)};
  }

  static void encode(const Leaf<TableGame>& leaf, Inputs& inputs) {
    inputs.states[leaf.row()] = leaf.position().state();
  }

  void evaluate(Inputs& inputs, Results<TableGame> results) const {
    for (std::size_t row = 0; row < results.size(); ++row) {
      const std::span<float> priors = results[row].priors();
      std::ranges::fill(priors, 1.0f / static_cast<float>(priors.size()));
      inputs.leaves[row] = {inputs.states[row].data(), results[row].moves().data(), priors.data(),
                            priors.size(), 0};
      inputs.pointers[row] = &inputs.leaves[row];
    }
    succeeded(table->evaluate(table->user, inputs.pointers.data(), results.size()), "evaluate");
    for (std::size_t row = 0; row < results.size(); ++row)
      results[row].value() = inputs.leaves[row].value;
  }
};

MoveName name_of(std::int32_t move) { return {std::to_string(move), std::to_string(move), move}; }

class OwnEngine final : public Engine {
 public:
  OwnEngine(const hornbeam_game& table, const void* state)
      : table_(table), line_{{TableGame(table_, state)}} {}
  OwnEngine(const OwnEngine&) = delete;  // Its positions point to its table.
  OwnEngine& operator=(const OwnEngine&) = delete;

  void set_position(std::string_view /*bytes*/, const std::string& /*name*/) override {
    throw Failure(HORNBEAM_BAD_ARGUMENT, "a game of your own takes hornbeam_search_set_state");
  }

  void set_state(const void* state) override {
    line_ = {{TableGame(table_, state)}};
    search_.reset();
  }

  void play(std::string_view text) override {
    const std::vector<MoveName> legal = position().legal_moves;
    const auto found = std::ranges::find(legal, text, &MoveName::text);
    if (found == legal.end())
      throw Error(tools::quote(text) + " is not the number of a legal move");
    Turn next{game(), found->number};
    next.game.play(next.move);
    if (search_) search_->advance(next.move);
    line_.push_back(std::move(next));
  }

  void undo() override {
    if (line_.size() == 1) throw Error("there is no move to take back");
    line_.pop_back();
    search_.reset();
  }

  PositionFacts position() override {
    PositionFacts facts{
        .to_move = game().to_move(), .move_count = line_.size() - 1, .state = game().state()};
    MoveList<std::int32_t> legal;
    if (const std::optional<Outcome> outcome = game().outcome()) {
      facts.result = outcome->value_for(0);
    } else {
      game().legal_moves(legal);
    }
    for (const std::int32_t move : legal) facts.legal_moves.push_back(name_of(move));
    if (line_.size() > 1) facts.last_move = name_of(line_.back().move);
    return facts;
  }

  Findings search(const Request& request) override {
    if (!search_ || request.tree != settings_) {
      search_.emplace(game(), request.tree.applied_to({}));
      settings_ = request.tree;
    }
    const auto limits = request.run_options<TableGame>(describe);
    return describe(table_.evaluate != nullptr ? search_->run(TableEvaluator{&table_}, limits)
                                               : search_->run(RolloutEvaluator{}, limits));
  }

 private:
  struct Turn {
    TableGame game;
    std::int32_t move = 0;  ///< That led to it.
  };

  [[nodiscard]] const TableGame& game() const { return line_.back().game; }

  static Findings describe(const Report<TableGame>& report) {
    return findings_of(report, report.value, [](const MoveReport<TableGame>& move) {
      Candidate made{.value = move.value};
      for (const std::int32_t next : move.line) made.line.push_back(name_of(next));
      return made;
    });
  }

  hornbeam_game table_;
  std::vector<Turn> line_;
  TreeSettings settings_;
  std::optional<Search<TableGame>> search_;
};

}  // namespace

std::unique_ptr<Engine> make_own_engine(const hornbeam_game& game, const void* state) {
  const auto require = [](bool holds, const char* what) {
    if (!holds) throw Failure(HORNBEAM_BAD_ARGUMENT, std::string("the game's ") + what);
  };
  constexpr std::size_t most = std::size_t{1} << 20;
  require(game.size == sizeof game, "`size` must be sizeof(hornbeam_game) of this version");
  require(game.state_bytes >= 1 && game.state_bytes <= most, "`state_bytes` must be 1 to 1048576");
  require(game.max_moves >= 1 && game.max_moves <= most, "`max_moves` must be 1 to 1048576");
  require(game.to_move != nullptr, "`to_move` is null");
  require(game.legal_moves != nullptr, "`legal_moves` is null");
  require(game.play != nullptr, "`play` is null");
  require(game.outcome != nullptr, "`outcome` is null");
  return std::make_unique<OwnEngine>(game, state);
}

}  // namespace hornbeam::c
