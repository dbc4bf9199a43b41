#include "engines/go/gtp/gtp.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

#include "hornbeam/core/threads.hpp"

#include "engines/common/system/interrupt.hpp"
#include "engines/common/system/line_reader.hpp"
#include "engines/go/identity.hpp"

namespace hornbeam::go_engine {
namespace {

const std::vector<GtpCommand>& all_commands();

const GtpCommand* find_command(std::string_view name) {
  const auto found = std::ranges::find(all_commands(), tools::lower_case(name), &GtpCommand::name);
  return found == all_commands().end() ? nullptr : &*found;
}

std::string list_commands(Session& /*session*/, Words /*words*/) {
  std::vector<std::string> names;
  for (const GtpCommand& command : all_commands()) {
    if (command.is_listed) names.emplace_back(command.name);
  }
  return tools::join(names, "\n");
}

const std::vector<GtpCommand>& all_commands() {
  static const std::vector<GtpCommand> commands = [] {
    std::vector<GtpCommand> all{
        {"protocol_version", "", 0, 0, [](Session&, Words) { return std::string("2"); }},
        {"name", "", 0, 0, [](Session& session, Words) { return gtp_name(session.options); }},
        {"version", "", 0, 0, [](Session& session, Words) { return gtp_version(session.options); }},
        {"known_command", "NAME", 1, 1,
         [](Session&, Words words) {
           const GtpCommand* command = find_command(words[0]);
           return std::string(command != nullptr && command->is_listed ? "true" : "false");
         }},
        {"list_commands", "", 0, 0, list_commands},
        {"quit", "", 0, GtpCommand::any, [](Session& session, Words) {
           session.quit = true;
           return std::string();
         }}};
    for (const auto& more : {game_commands(), setting_commands(), move_commands(),
                             search_commands(), judging_commands()}) {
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

void obey(Session& session, Words words) {
  const bool has_id = words[0].find_first_not_of("0123456789") == std::string_view::npos;
  session.id = has_id ? words[0] : "";
  words = words.subspan(has_id ? 1 : 0);
  const GtpCommand* command = words.empty() ? nullptr : find_command(words[0]);
  if (command == nullptr) {
    // Controllers compare this reply with the standard's text, so the name goes to the log.
    log_line("Unknown command " + tools::quote(whole(words)));
    throw Error("unknown command");
  }
  words = words.subspan(1);
  if (words.size() < command->least || words.size() > command->most) {
    throw Error("syntax error: " + std::string(command->name) + " takes " +
                std::string(command->usage.empty() ? "no arguments" : command->usage));
  }
  std::string reply = command->run(session, words);
  if (!session.background) session.reply('=', std::move(reply));
}

JoiningThread start_background(Session& session) {
  if (!session.background && !session.quit) ponder_if_due(session);
  if (!session.background) return {};
  return JoiningThread([&session, work = std::exchange(session.background, {})](StopToken stop) {
    try {
      work(std::move(stop));
    } catch (const std::exception& error) {
      if (session.reply_is_due) return session.reply('?', error.what());
      log_line(std::string("The search failed: ") + error.what());
    }
  });
}

/// The background work, if there is any, lasts exactly as long as this call.
std::optional<std::string> await_line(Session& session, tools::LineReader& lines) {
  if (!session.reply_is_due) session.id.clear();
  const JoiningThread background = start_background(session);
  return lines.next();
}

}  // namespace

void answer_line(Session& session, const std::string& line) try {
  const std::string text = cleaned(tools::valid_utf8(line));
  if (const auto words = tools::split_words(text); !words.empty()) obey(session, words);
} catch (const std::exception& error) {
  session.reply('?', error.what());
}

int run_gtp(Options options) {
  options.common.draw_seed();
  const tools::OutputWatch watch;
  Session session(options, std::make_shared<Evaluators>(options), std::cout);
  announce(*session.evaluators, session.options);
  log_line("GTP ready, beginning main protocol loop");
  tools::LineReader lines(std::cin);
  for (bool more = true; more && !session.quit && std::cout;) {
    try {
      const std::optional<std::string> line = await_line(session, lines);
      if (std::exchange(session.reply_is_open, false)) std::cout << '\n' << std::flush;
      more = line.has_value();
      answer_line(session, line.value_or(""));
    } catch (const std::exception& error) {
      session.reply('?', error.what());
    }
  }
  return 0;
}

}  // namespace hornbeam::go_engine
