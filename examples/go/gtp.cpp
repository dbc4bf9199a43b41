#include "go/gtp.hpp"

#include <algorithm>
#include <iostream>
#include <thread>
#include <utility>

#include "tools/interrupt.hpp"
#include "tools/line_reader.hpp"
#include "tools/program.hpp"

namespace hornbeam::go_engine {
namespace {

const std::vector<GtpCommand>& all_commands();

const GtpCommand* find_command(std::string_view name) {
  const auto found = std::ranges::find(all_commands(), tools::lower_case(name), &GtpCommand::name);
  return found == all_commands().end() ? nullptr : &*found;
}

std::string list_commands(Session& /*session*/, Words /*words*/) {
  std::vector<std::string> names;
  for (const GtpCommand& command : all_commands()) names.emplace_back(command.name);
  return tools::join(names, "\n");
}

const std::vector<GtpCommand>& all_commands() {
  static const std::vector<GtpCommand> commands = [] {
    std::vector<GtpCommand> all{
        {"protocol_version", "", 0, 0, [](Session&, Words) { return std::string("2"); }},
        {"name", "", 0, 0, [](Session& session, Words) { return session.options.name; }},
        {"version", "", 0, 0,
         [](Session& session, Words) {
           return session.options.version.empty() ? tools::version() : session.options.version;
         }},
        {"known_command", "NAME", 1, 1,
         [](Session&, Words words) {
           return std::string(find_command(words[0]) ? "true" : "false");
         }},
        {"list_commands", "", 0, 0, list_commands},
        {"quit", "", 0, GtpCommand::any, [](Session& session, Words) {
           session.quit = true;
           return std::string();
         }}};
    for (const auto& more :
         {game_commands(), setting_commands(), search_commands(), judging_commands()}) {
      all.insert(all.end(), more.begin(), more.end());
    }
    return all;
  }();
  return commands;
}

/// As GTP asks: no comment and no control characters.
std::string cleaned(std::string line) {
  line.erase(std::min(line.find('#'), line.size()));
  std::ranges::replace(line, '\t', ' ');
  std::erase_if(line, [](unsigned char c) { return c < ' ' || c == 127; });
  return line;
}

void send_reply(Session& session, char status, std::string text) {
  // An empty line would end the reply early.
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == '\n' && b == a; }),
      text.end());
  if (text.ends_with('\n')) text.pop_back();
  if (!session.reply_is_open) {
    std::cout << status << session.id << ' ' << text << "\n\n";
  } else if (status == '?') {
    std::cerr << text << '\n';
    std::cout << '\n';
  } else {
    std::cout << text << "\n\n";
  }
  std::cout.flush();
  session.reply_is_open = false;
}

void obey(Session& session, Words words) {
  const bool has_id = words[0].find_first_not_of("0123456789") == std::string_view::npos;
  session.id = has_id ? words[0] : "";
  words = words.subspan(has_id ? 1 : 0);
  const GtpCommand* command = words.empty() ? nullptr : find_command(words[0]);
  if (command == nullptr) {
    // Controllers compare this reply with the standard's text, so the name goes to the log.
    std::cerr << "Unknown command " << tools::quote(whole(words)) << '\n';
    throw Error("unknown command");
  }
  words = words.subspan(1);
  if (words.size() < command->least || words.size() > command->most) {
    throw Error("syntax error: " + std::string(command->name) + " takes " +
                std::string(command->usage.empty() ? "no arguments" : command->usage));
  }
  std::string reply = command->run(session, words);
  if (!session.background) send_reply(session, '=', std::move(reply));
}

std::jthread start_background(Session& session) {
  if (!session.background && !session.quit) ponder_if_due(session);
  if (!session.background) return {};
  return std::jthread([work = std::exchange(session.background, {})](std::stop_token stop) {
    try {
      work(std::move(stop));
    } catch (const std::exception& error) {
      std::cerr << "The search failed: " << error.what() << '\n';
    }
  });
}

/// The background work, if there is any, lasts exactly as long as this call.
std::optional<std::string> await_line(Session& session, tools::LineReader& lines) {
  const std::jthread background = start_background(session);
  session.id.clear();
  return lines.next();
}

}  // namespace

Session::Session(const Options& start)
    : options(start), evaluators(start.common), game(start.setup()) {}

void Session::start_game(go::Position position) {
  game = std::move(position);
  for (GameClock& clock : clocks) clock.restart();
  resignation = {};
  loaded.clear();
  printed.clear();
}

go::Player& Session::player_for(go::Color color, bool analysis) {
  const bool follows_root = options.network.playout_doubling_advantage != 0 && !options.advantaged;
  if (!evaluator || (follows_root && color != advantaged)) {
    player.reset();
    evaluator = evaluators.model(options, advantaged = color).evaluator;
  }
  if (!player) player.emplace(*evaluator, options.player_options());
  player->set_rule(analysis ? options.analysis_rule() : options.player_options().rule);
  return *player;
}

RunOptions<go::Position> Session::fitted(RunOptions<go::Position> limits) const {
  limits.batch = evaluators.batch_size(options, game.width(), game.height());
  return limits;
}

void Session::open_reply() {
  std::cout << '=' << id << '\n' << std::flush;
  reply_is_open = true;
}

int run_gtp(const Options& options) {
  const tools::OutputWatch watch;
  Session session(options);
  std::cerr << "Evaluator: " << session.evaluators.description() << "\nGTP ready\n";
  tools::LineReader lines(std::cin);
  for (bool more = true; more && !session.quit && std::cout;) {
    try {
      const std::optional<std::string> line = await_line(session, lines);
      if (std::exchange(session.reply_is_open, false)) std::cout << '\n' << std::flush;
      more = line.has_value();
      const std::string text = cleaned(tools::valid_utf8(line.value_or("")));
      if (const auto words = tools::split_words(text); !words.empty()) obey(session, words);
    } catch (const std::exception& error) {
      send_reply(session, '?', error.what());
    }
  }
  return 0;
}

}  // namespace hornbeam::go_engine
