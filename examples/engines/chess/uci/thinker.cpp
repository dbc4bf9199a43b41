#include "engines/chess/uci/thinker.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "hornbeam/core/threads.hpp"

namespace hornbeam::chess_engine {
namespace {

/// A depth or a mate may never be reached, so such a search ends when nobody is left to stop it.
constexpr Seconds abandoned_patience{30};

Seconds since(Time time) { return std::chrono::steady_clock::now() - time; }

/// Passes a request on from one source to another, for as long as the result lives.
auto relay(const StopSource& from, StopSource& to) {
  return StopCallback(from.get_token(), [&to] { to.request_stop(); });
}

/// The root and each of its moves.
std::uint64_t visits_for_one_ply(const Position& position, const Go& go) {
  MoveList<Move> moves;
  position.legal_moves(moves);
  return 1 + (go.search_moves.empty() ? moves.size() : go.search_moves.size());
}

}  // namespace

void wait_for_release(const Signals& signals, bool infinite, bool ponder) {
  if (!infinite && !ponder) return;
  StopSource end;
  const auto on_stop = relay(signals.stop, end);
  const auto on_abandon = relay(signals.abandoned, end);
  const auto on_hit = relay(infinite ? signals.stop : signals.ponder_hit, end);
  wait_for_stop(end.get_token());
}

Thinker::Thinker(chess::Player& player, const Position& position, const Options& options,
                 Output& output, Go go, Signals signals, Time start)
    : player_(player),
      position_(position),
      options_(options),
      output_(output),
      go_(std::move(go)),
      scope_{go_.search_moves},
      signals_(std::move(signals)),
      start_(start),
      clock_start_(start) {
  if (go_.nodes > 0) (options.nodes_as_playouts ? scope_.playouts : visits_) = go_.nodes;
  if (!go_.infinite) visits_ = std::min(visits_, options.common.visit_limit());
  if (options.value_only) visits_ = visits_for_one_ply(position, go_);
  if (options.policy_only) visits_ = 1;
}

void Thinker::think() {
  if (go_.ponder) search_until_told(true);
  if (!go_.ponder || signals_.ponder_hit.stop_requested()) {
    if (go_.ponder) clock_start_ = std::chrono::steady_clock::now();
    if (go_.infinite) {
      search_until_told(false);
    } else {
      search_within_limits();
    }
  }
}

void Thinker::search_until_told(bool pondering) {
  StopSource end;
  const auto on_stop = relay(signals_.stop, end);
  const auto on_abandon = relay(signals_.abandoned, end);
  const auto on_hit = relay(pondering ? signals_.ponder_hit : signals_.stop, end);
  run(end, false, [this](const RunOptions<Position>& limits) {
    return player_.analyze(position_, limits, scope_);
  });
  if (end.stop_requested()) return;
  Report<Position> report = player_.report();
  report.counters = {};
  inform(completed(std::move(report)));
  wait_for_stop(end.get_token());
}

void Thinker::search_within_limits() {
  StopSource end;
  const auto on_stop = relay(signals_.stop, end);
  const auto on_abandon =
      relay(go_.has_limit() || counts_nodes() ? signals_.stop : signals_.abandoned, end);
  run(end, true, [this](RunOptions<Position> limits) {
    if (go_.move_time) {
      // A fixed time is a wish and not a flag that falls, so the overhead takes only a little of
      // it.
      const Seconds overhead(options_.move_overhead_ms / 1000.0);
      limits.time = *go_.move_time - std::min(overhead, *go_.move_time / 20) - since(clock_start_);
    }
    if (go_.has_clock()) return player_.choose(position_, clock(), limits, scope_);
    return player_.choose(position_, limits, scope_);
  });
}

template <class Call>
void Thinker::run(StopSource& end, bool may_end_early, Call search) {
  RunOptions<Position> limits;
  limits.visits = visits_;
  limits.threads = options_.common.thread_count();
  limits.batch = options_.common.batch;
  limits.repeatable = options_.common.methods.repeatable;
  limits.stop = end.get_token();
  limits.progress_interval = Seconds(go_.depth > 0 || go_.mate > 0 ? 0.002 : 0.05);
  limits.progress = [&](const Report<Position>& so_far) {
    const Report<Position> report = completed(so_far);
    if (may_end_early && goal_reached(report)) end.request_stop();
    const Seconds pause(report.best_move == last_best_ ? 0.5 : 0.1);
    if (report.elapsed - last_info_ >= pause) inform(report);
  };
  try {
    const Report<Position> report = search(limits);
    earlier_ += report.counters;
    if (report.stop_reason == StopReason::memory) output_.note("the tree is full; see RamLimitMb");
  } catch (const std::exception& error) {
    output_.complain(std::string("error: the search failed: ") + error.what());
  }
}

bool Thinker::counts_nodes() const { return std::min(visits_, scope_.playouts) != no_limit; }

Clock Thinker::clock() const {
  const int player = go_.time[position_.to_move()] ? position_.to_move() : position_.to_move() ^ 1;
  return {.main = *go_.time[player] - since(clock_start_),
          .increment = go_.increment[player],
          .moves_to_go = go_.moves_to_go};
}

bool Thinker::goal_reached(const Report<Position>& report) const {
  if (go_.depth == 0 && go_.mate == 0) return false;
  const Counters& counters = report.counters;
  const int mate = mate_in(report.moves.front());
  if (go_.mate > 0 && mate > 0 && mate <= go_.mate) return true;
  // The tables give a result without a mate, and no depth would change it.
  const bool is_settled = options_.player.tablebases && report.proof != Proof::none;
  if (go_.depth > 0 && (depth_of(counters) >= go_.depth || mate != 0 || is_settled)) return true;
  // Where nearly every playout ends the game, the tree has stopped growing.
  if (counters.finished_games > 1000 * (counters.evaluations + counters.cache_hits + 10))
    return true;
  const bool other_limit = go_.has_clock() || go_.move_time || counts_nodes();
  return !other_limit && signals_.abandoned.stop_requested() && report.elapsed > abandoned_patience;
}

/// With the time and work of the whole `go`, and no first move that a temperature of 0 would shun.
Report<Position> Thinker::completed(Report<Position> report) const {
  report.counters += earlier_;
  report.elapsed = since(start_);
  chess::prefer_safely(report, player_.search().position(), report.best_move);
  return report;
}

std::uint64_t Thinker::table_hits() const {
  return options_.player.tablebases ? options_.player.tablebases->hits() : 0;
}

/// On a copy, since the move is to be chosen by the values with contempt.
void Thinker::send_lines(Report<Position> report) {
  chess::remove_contempt(report, player_.search().values(), position_.to_move(),
                         options_.output.objectivity);
  output_.send(info_lines(position_, report, options_, table_hits() - earlier_hits_));
}

void Thinker::inform(const Report<Position>& report) {
  send_lines(report);
  if (options_.output.log_live_stats) output_.send(move_statistics(position_, report));
  last_info_ = report.elapsed;
  last_best_ = report.best_move;
}

void Thinker::send_best_move() {
  Report<Position> report = player_.report();
  report.counters = {};
  report = completed(std::move(report));
  send_lines(report);
  if (options_.output.verbose_move_stats || options_.output.log_live_stats) {
    output_.send(move_statistics(position_, report));
  }
  if (report.moves.empty()) return output_.send({"bestmove 0000"});
  const MoveReport<Position> chosen = player_.with_choice_first(std::move(report)).moves.front();
  std::string line = "bestmove " + to_uci(chosen.move, options_.chess960);
  if (chosen.line.size() > 1) line += " ponder " + to_uci(chosen.line[1], options_.chess960);
  output_.send({line});
}

}  // namespace hornbeam::chess_engine
