#include "chess/engine.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "hornbeam/games/chess/fen.hpp"

#include "chess/network.hpp"
#include "tools/program.hpp"

namespace hornbeam::chess_engine {

Engine::Engine(Options options, Output& output) : options_(std::move(options)), output_(output) {}

void Engine::execute(const UciCommand& command) {
  try {
    dispatch(command);
  } catch (const std::exception& error) {
    output_.note("error: " + command.name + ": " + error.what());
  }
}

void Engine::dispatch(const UciCommand& command) {
  const std::string& name = command.name;
  if (name == "uci") return identify();
  if (name == "setoption") return set_option(command.arguments);
  if (name == "position") return set_position(command.arguments);
  if (name == "go") return go(command);
  if (name == "fen") return output_.note("fen " + chess::to_fen(position_));
  if (name == "ucinewgame") {
    position_ = Position();
    player_.new_game();
    // As in Lc0, so that no search is timed with the results of an earlier game.
    if (std::exchange(cache_is_used_, false)) cache_mb_.reset();
  } else if (name != "debug" && name != "register") {
    output_.note("error: unknown command " + tools::quote(name));
  }
}

void Engine::identify() {
  std::vector<std::string> lines{"id name Hornbeam " + tools::version(),
                                 "id author the Hornbeam authors"};
  for (const Option& option : option_table(options_)) {
    lines.push_back("option name " + option.name + ' ' + option.declaration);
  }
  lines.insert(lines.end(), {"option name ClearTree type button", "uciok"});
  output_.send(lines);
}

void Engine::set_option(std::string_view arguments) {
  const SetOption wish = parse_set_option(arguments);
  const std::string name = tools::lower_case(wish.name);
  if (name == "cleartree") return player_.clear_tree();
  const std::vector<Option> table = option_table(options_);
  const auto option = std::find_if(table.begin(), table.end(), [&](const Option& candidate) {
    return tools::lower_case(candidate.name) == name;
  });
  if (option == table.end()) {
    return output_.note("Hornbeam has no option " + tools::quote(wish.name) + "; it is ignored");
  }
  const Options before = options_;
  try {
    option->flag.set(wish.value);
    if (name == "backend") tools::require_backend({.backend = options_.common.backend});
  } catch (const Error& error) {
    options_ = before;
    throw Error(option->name + ": " + error.what());
  }
  if (name == "weightsfile") {
    if (reload_ || !model_) skipped_net_ = before.common.net;
    reload_ = true;
  }
}

void Engine::set_position(std::string_view arguments) {
  Warnings warnings;
  position_ = parse_position(arguments, options_.chess960, warnings);
  for (const std::string& warning : warnings) output_.note("warning: " + warning);
}

void Engine::go(const UciCommand& command) {
  Warnings warnings;
  Go go = parse_go(command.arguments, position_, warnings);
  for (const std::string& warning : warnings) output_.note("warning: go: " + warning);
  if (model_is_current() && !load_failure_.empty()) output_.note(load_failure_);
  prepare();
  chess::PlayerOptions wanted = options_.player_options(options_.within_ram_limit());
  if (go.mate > 0) wanted.smart_pruning = 0;
  player_.set_options(wanted);
  // A `go` that had to wait for another starts its clock when that one ends.
  const Time start = std::max(command.received, last_move_sent_);
  Thinker thinker(player_, position_, options_, output_, std::move(go), command.signals, start);
  cache_is_used_ = true;
  command.set_searching(true);
  thinker.think();
  // First, or an `isready` that answers the move could overtake the commands sent with it.
  command.set_searching(false);
  thinker.send_best_move();
  last_move_sent_ = std::chrono::steady_clock::now();
}

bool Engine::model_is_current() const {
  const tools::Settings& wanted = options_.common;
  const tools::Settings& tried = tried_.common;
  return model_ && !reload_ && options_.network == tried_.network &&
         wanted.backend == tried.backend && wanted.precision == tried.precision &&
         wanted.provider == tried.provider && wanted.methods.repeatable == tried.methods.repeatable;
}

void Engine::prepare() {
  if (!model_is_current()) {
    load_failure_.clear();
    if (!try_to_load(options_)) return_to_working_model();
    tried_ = options_;
    reload_ = false;
    skipped_net_.reset();
    output_.note("evaluator: " + model_->info.text());
  }
  const std::size_t cache_mb = options_.within_ram_limit().cache_mb;
  if (std::exchange(cache_mb_, cache_mb) == cache_mb) return;
  try {
    model_->evaluator = model_->fitted_to(options_.within_ram_limit());
    player_.set_evaluator(model_->evaluator);
  } catch (const std::exception& error) {
    output_.note(std::string("error: ") + error.what() + "; the cache stays as it was");
  }
}

bool Engine::try_to_load(const Options& options) {
  const tools::Settings settings = options.within_ram_limit();
  try {
    tools::Model<Position> model = load_model(settings, options.network);
    tools::warm_up(model, settings, Position{});
    player_.set_evaluator(model.evaluator);
    model_ = std::move(model);
  } catch (const std::exception& error) {
    const std::string message = std::string("error: ") + error.what();
    output_.note(message);
    if (load_failure_.empty()) load_failure_ = message + " (another evaluator is in use)";
    return false;
  }
  loaded_ = options;
  cache_mb_ = settings.cache_mb;
  player_.clear_tree();
  return true;
}

/// The network named before; or else the one in use; or else the built-in one. The options
/// stay as they were asked for, so that a later network never lands on another back end unasked.
void Engine::return_to_working_model() {
  Options earlier = options_;
  earlier.common.net = skipped_net_.value_or(loaded_.common.net);
  const bool in_use =
      earlier.common.net == loaded_.common.net && earlier.network == loaded_.network;
  if (!in_use && earlier.common.net != options_.common.net) try_to_load(earlier);
  if (!model_) try_to_load({});
}

}  // namespace hornbeam::chess_engine
