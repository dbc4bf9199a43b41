// The commands that search without choosing a move, and pondering.
#include <chrono>

#include "engines/go/gtp/request.hpp"
#include "engines/go/katago/commands.hpp"
#include "engines/go/log.hpp"
#include "engines/go/search/plausible_move.hpp"

namespace hornbeam::go_engine {
namespace {

void analyze(Session& session, Request request, StopToken stop) {
  Root root = open_root(session, request, Purpose::analysis);
  RunOptions<go::Position> limits = reporting(session.limits(), session, request, root);
  limits.stop = std::move(stop);
  go::Player& player = *session.player;
  Report<go::Position> report;
  do {
    limits.visits = root.human_visits.next_slice(player.search(), no_limit);
    request.scope.root = root.evaluation(session.options, report.visits);
    report = player.analyze(request.position, limits, request.scope);
  } while (report.stop_reason == StopReason::visits && limits.visits != no_limit);
  if (report.stop_reason == StopReason::requested) return;
  limits.progress(report);
  log_line("The analysis has stopped, because --memory is used up");
}

template <Dialect dialect>
std::string start_analysis(Session& session, Words words) {
  Request request = parse_request(session, words, dialect);
  if (!request.interval) request.interval = Seconds(1);
  session.own_move_key.reset();
  session.game = request.position;  // As in KataGo, the colour stays the one to move.
  session.open_reply();
  session.background = [&session, request = std::move(request)](StopToken stop) {
    analyze(session, request, std::move(stop));
  };
  return {};
}

std::string benchmark(Session& session, Words words) {
  const auto visits = static_cast<std::uint64_t>(tools::parse_integer(words[0], 1, INT64_MAX));
  go::Setup setup = session.game.setup();
  setup.stones.clear();
  std::uint64_t all_visits = 0;
  Seconds elapsed{};
  const RunOptions<go::Position> limits = session.limits({.visits = visits});
  const std::vector<go::Position> positions = plausible_positions(setup);
  for (const go::Position& position : positions) {
    session.forget_searches();
    const NetworkUse use = session.use_for(Purpose::play, position, position.color_to_move());
    const auto start = std::chrono::steady_clock::now();
    all_visits += session.player_for(use, Purpose::play).analyze(position, limits).visits;
    elapsed += std::chrono::steady_clock::now() - start;
  }
  return speed_line(limits.threads, positions.size(), all_visits, elapsed);
}

/// What the last search found after these moves, if it was of this position. KataGo's `rawstats`
/// asks for the priors, which are always there.
std::string debug_moves(Session& session, Words words) {
  std::optional<NodeView<go::Position>> node;
  if (session.player && session.player->search().position().history() == session.game.history())
    node = session.player->search().root();
  for (const std::string_view word : words) {
    if (word != "rawstats") node = child_of(node, parse_move(session.game, word));
  }
  if (!node) return "this position has not been searched";
  std::vector<std::string> lines;
  for (const NodeView<go::Position>& child : node->children()) {
    const go::Value value = go::Values::cross(child.value(), child.to_move(), node->to_move());
    lines.push_back(fmt::format("{} visits {} prior {:.4f} winrate {:.4f} lead {:.2f}",
                                session.game.move_text(child.move()), child.visits(), child.prior(),
                                value.winrate(), value.lead));
  }
  return tools::join(lines, "\n");
}

}  // namespace

go::Position game_for(const Session& session, go::Color color) {
  go::Position position = session.game;
  position.set_to_move(color);
  return position;
}

go::Color optional_color(const Session& session, Words& words) {
  const std::string word = words.empty() ? "" : tools::lower_case(words[0]);
  if (word != "b" && word != "w" && word != "black" && word != "white") {
    return session.game.color_to_move();
  }
  words = words.subspan(1);
  return go::parse_color(word);
}

void ponder_if_due(Session& session) {
  if (!session.options.ponder || session.game.play_has_stopped() ||
      session.own_move_key != session.game.transposition_key()) {
    return;
  }
  session.background = [&session](StopToken stop) {
    const Budget& budget = session.options.pondering;
    RunOptions<go::Position> limits = session.limits(budget);
    limits.stop = std::move(stop);
    const go::Position& game = session.game;
    session
        .player_for(session.use_for(Purpose::play, game, go::opponent(game.color_to_move())),
                    Purpose::play)
        .analyze(game, limits, {.playouts = budget.playout_limit()});
  };
}

std::vector<GtpCommand> search_commands() {
  constexpr std::size_t any = GtpCommand::any;
  return {
      {"lz-analyze", "", 0, any, start_analysis<Dialect::lz>},
      {"kata-analyze", "", 0, any, start_analysis<Dialect::kata>},
      {"analyze", "", 0, any, start_analysis<Dialect::kata>, GtpCommand::unlisted},
      {"stop", "", 0, any,
       [](Session& session, Words) {
         session.own_move_key.reset();
         return std::string();
       }},
      {"kata-benchmark", "VISITS", 1, 1, benchmark},
      {"debug_moves", "", 0, any, debug_moves},
  };
}

}  // namespace hornbeam::go_engine
