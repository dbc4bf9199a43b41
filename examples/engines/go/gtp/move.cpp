// `genmove` and its kin.
#include <algorithm>
#include <chrono>
#include <cmath>

#include "hornbeam/core/threads.hpp"

#include "engines/go/gtp/request.hpp"
#include "engines/go/log.hpp"

namespace hornbeam::go_engine {
namespace {

/// What a command does besides naming its move.
struct Manner {
  bool plays = false;
  bool is_trial = false;  ///< It leaves no trace on the game or the clock, and never resigns.
  bool is_cancellable = false;
  bool logs = false;
  bool captures_dead = false;
};

/// The share of its limits that a move gets: less once the opponent passes, or the game is won.
double effort(const Session& session, const go::Position& position) {
  const Pacing& pacing = session.options.pacing;
  const double share = pacing.share_after_passes(position);
  if (session.white_chances.size() < 3 || pacing.winning_threshold >= 1) return share;
  float least = 1;
  for (const float white : std::span(session.white_chances).last(3))
    least = std::min(least, position.color_to_move() == go::Color::white ? white : -white);
  const double surety = (least - pacing.winning_threshold) / (1 - pacing.winning_threshold);
  return share * (1 + std::max(surety, 0.0) * (pacing.when_winning - 1));
}

/// One move, from the search to the reply.
class Turn {
 public:
  Turn(Session& session, Request request, Manner manner, StopToken stop)
      : session_(session),
        options_(session.options),
        request_(std::move(request)),
        manner_(manner),
        stop_(std::move(stop)),
        allowed_(clock().allowance(request_.position, Seconds(options_.lag_buffer))),
        root_(open_root(session, request_, Purpose::play)) {}

  std::string take() {
    Report<go::Position> report = think();
    const go::Value value = report.moves.front().value;
    if (!manner_.captures_dead && (!options_.common.methods.gumbel || root_.outputs.human)) {
      report.prefer(go::draw_move(report, root_.position, root_.ownership(color()),
                                  options_.move_choice(), options_.player_options().lcb,
                                  session_.random, root_.human_policy()));
    }
    if (request_.dialect != Dialect::silent)
      session_.out << findings_line(session_, request_, root_, report) + '\n' << std::flush;
    delay(report.best_move);
    session_.thinking_time += elapsed();
    if (stop_.stop_requested()) return "cancelled";
    if (manner_.logs) log_line("Search: " + findings_line(session_, request_, root_, report));
    if (options_.chats) chat(report);
    return conclude(report.best_move, value);
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] go::Color color() const { return request_.position.color_to_move(); }
  [[nodiscard]] Seconds elapsed() const { return Clock::now() - start_; }
  [[nodiscard]] GameClock& clock() const { return session_.clocks[request_.position.to_move()]; }

  [[nodiscard]] Budget budget() const {
    Budget budget = options_.budget();
    if (allowed_) {
      const double seconds = std::max(allowed_->count(), 1e-9);
      budget.seconds = budget.seconds > 0 ? std::min(budget.seconds, seconds) : seconds;
    }
    return (budget.has_limit() ? budget : options_.fallback)
        .scaled(effort(session_, root_.position));
  }

  /// Also puts the limit on playouts into the request's scope.
  RunOptions<go::Position> limits_for(const Budget& budget) {
    request_.scope.playouts = budget.playout_limit();
    RunOptions<go::Position> limits = reporting(session_.limits(budget), session_, request_, root_);
    limits.time -= elapsed();
    limits.stop = stop_;
    return limits;
  }

  /// The search's own choice, which settles the question of passing, comes before the visits to
  /// human moves.
  Report<go::Position> think() {
    go::Player& player = *session_.player;
    go::Scope& scope = request_.scope;
    scope.capture_dead = manner_.captures_dead || options_.cleans_up;
    const float human_share = root_.human_visits.share();
    Budget whole = budget();
    const RunOptions<go::Position> limits = limits_for(whole.scaled(1 - human_share));
    Report<go::Position> report = player.choose(root_.position, limits, scope);
    if (human_share == 0) return report;
    const go::Move chosen = report.best_move;
    scope.moves.clear();
    for (const MoveReport<go::Position>& move : report.moves) scope.moves.push_back(move.move);
    root_.human_visits.begin_human_slice(player.search());
    const double expected = static_cast<double>(report.visits) / std::max(1 - human_share, 0.05f);
    scope.root = root_.evaluation(options_, std::llround(expected));
    whole.playouts = whole.scaled(human_share).playouts;
    const RunOptions<go::Position> rest = limits_for(whole);
    report = player.analyze(root_.position, rest, scope);
    root_.human_visits.discount(report, root_.position, root_.own_value());
    report.prefer(chosen);
    return report;
  }

  /// People take longer over moves that are not obvious. It never costs more than the clock allows.
  void delay(go::Move move) {
    const Pacing& pacing = options_.pacing;
    if (pacing.delay_scale == 0) return;
    const float prior =
        (root_.outputs.human ? root_.human_policy() : root_.policy)[root_.index(move)];
    const double mean = pacing.delay_scale / 2 / (prior + 0.1);
    Seconds wait(std::min<double>(mean * session_.random.gamma(2) / 2, pacing.most_delay));
    if (allowed_) wait = std::min(wait, *allowed_ - elapsed());
    wait_for_stop(stop_, wait);
  }

  /// In the form that gtp2ogs and LizzieYzy read.
  void chat(const Report<go::Position>& report) const {
    const go::Position& position = root_.position;
    const go::Value value = go::Values::cross(
        report.value, position.to_move(), go::player_of(viewer_of(options_.perspective, color())));
    std::string line =
        fmt::format("MALKOVICH:Visits {} Winrate {:.2f}% ScoreLead {:.1f} ScoreStdev {:.1f}",
                    report.visits, 100 * value.winrate(), value.lead, value.score_stdev());
    const katago::EvaluatorOptions used =
        session_.use_for(Purpose::play, position, color()).options;
    if (const float advantage = used.playout_doubling_advantage; advantage != 0)
      line += fmt::format(" (PDA {:.2f})", used.advantaged == color() ? advantage : -advantage);
    line += " PV";
    const std::vector<go::Move>& moves = report.moves.front().line;
    for (std::size_t i = 0; i < std::min(moves.size(), options_.line_length + 1); ++i)
      line += ' ' + position.move_text(moves[i]);
    log_line(line);
  }

  std::string conclude(go::Move move, const go::Value& value) {
    const go::Position& position = root_.position;
    std::string vertex = position.move_text(move);
    if (manner_.is_trial) return vertex;
    clock().spend(elapsed());
    session_.white_chances.push_back(
        go::Values::cross(value, position.to_move(), 1).win_minus_loss);
    session_.advantage.observe(position, value, options_.dynamic_advantage());
    const bool is_lost = session_.resignation.observe(position, value, options_.resign);
    // A game that is only waiting for its last pass is better counted.
    if (is_lost && options_.resigns && !manner_.captures_dead && !move.is_pass()) return "resign";
    // Where the controller plays the move itself, pondering begins when it does.
    go::Position after = session_.game;
    after.play_checked({color(), move}, options_.play);
    session_.own_move_key = after.transposition_key();
    if (manner_.plays) session_.game = std::move(after);
    return vertex;
  }

  Session& session_;
  const Options& options_;
  Request request_;
  Manner manner_;
  StopToken stop_;
  Clock::time_point start_ = Clock::now();
  std::optional<Seconds> allowed_;
  Root root_;
};

template <Manner manner, Dialect dialect = Dialect::silent>
std::string generate(Session& session, Words words) {
  Request request = dialect == Dialect::silent
                        ? Request{game_for(session, go::parse_color(words[0]))}
                        : parse_request(session, words, dialect);
  // As in KataGo, the colour stays the one to move. GTP asks `reg_genmove` to change nothing.
  if (!manner.is_trial) session.game = request.position;
  if (dialect != Dialect::silent) session.open_reply();
  const auto answer = [&session, request = std::move(request)](StopToken stop) {
    const std::string move = Turn(session, request, manner, std::move(stop)).take();
    return dialect == Dialect::silent ? move : "play " + move;
  };
  if (!manner.is_cancellable) return answer({});
  session.reply_is_due = true;
  session.background = [&session, answer](StopToken stop) {
    session.reply('=', answer(std::move(stop)));
  };
  return {};
}

std::string thinking_time(Session& session, Words /*words*/) {
  return fmt::format("{:.3f}", session.thinking_time.count());
}

}  // namespace

std::vector<GtpCommand> move_commands() {
  constexpr std::size_t any = GtpCommand::any;
  constexpr Manner playing{.plays = true};
  constexpr Manner cancellable{.is_cancellable = true};
  return {
      {"genmove", "COLOUR", 1, 1, generate<playing>},
      {"genmove_debug", "COLOUR", 1, 1, generate<Manner{.plays = true, .logs = true}>},
      {"kgs-genmove_cleanup", "COLOUR", 1, 1,
       generate<Manner{.plays = true, .captures_dead = true}>},
      {"reg_genmove", "COLOUR", 1, 1, generate<Manner{.is_trial = true}>},
      {"kata-search", "COLOUR", 1, 1, generate<Manner{}>},
      {"kata-search_debug", "COLOUR", 1, 1, generate<Manner{.logs = true}>},
      {"kata-search_cancellable", "COLOUR", 1, 1, generate<cancellable>},
      {"lz-genmove_analyze", "", 0, any, generate<playing, Dialect::lz>},
      {"kata-genmove_analyze", "", 0, any, generate<playing, Dialect::kata>},
      {"genmove_analyze", "", 0, any, generate<playing, Dialect::kata>, GtpCommand::unlisted},
      {"kata-search_analyze", "", 0, any, generate<Manner{}, Dialect::kata>},
      {"kata-search_analyze_cancellable", "", 0, any, generate<cancellable, Dialect::kata>},
      {"cputime", "", 0, 0, thinking_time},
      {"gomill-cpu_time", "", 0, 0, thinking_time},
  };
}

}  // namespace hornbeam::go_engine
