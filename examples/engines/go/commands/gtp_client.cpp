#include "engines/go/commands/gtp_client.hpp"

#include <algorithm>
#include <cmath>

#include "engines/common/cli/words.hpp"

namespace hornbeam::go_engine {
namespace {

std::string gtp_color(go::Color color) { return color == go::Color::black ? "B" : "W"; }

std::string gtp_turn(const go::Position& position, go::Turn turn) {
  return gtp_color(turn.color) + ' ' + position.move_text(turn.move);
}

}  // namespace

/// Some engines write a greeting or a log between responses.
bool GtpClient::Response::take(std::string_view line) {
  if (begun) {
    if (!line.empty() && text.size() < 1 << 20) text.append(" ").append(line);
    return line.empty();
  }
  ok = line.starts_with('=');
  begun = ok || line.starts_with('?');
  if (begun) text = tools::trim(line.substr(1));
  return false;
}

GtpClient::Response GtpClient::query(const std::string& command) {
  Response response;
  ask(command, [&](std::string_view line) { return response.take(line); });
  return response;
}

void GtpClient::require(const std::string& command, const std::string& remedy) {
  const Response response = query(command);
  if (response.ok) return;
  refuse("refuses " + tools::quote(command) + ": " + tools::plain_line(response.text) + remedy);
}

std::string GtpClient::greet() {
  const Response list = query("list_commands");
  commands_.clear();
  for (const std::string_view word : tools::split_words(list.text)) commands_.emplace(word);
  std::string reported;
  for (const char* command : {"name", "version"}) {
    if (const Response part = query(command); part.ok) reported += part.text + ' ';
  }
  for (const std::string& command : contestant().settings) {
    // An engine does not answer a comment.
    if (!command.starts_with('#')) require(command);
  }
  return reported;
}

void GtpClient::set_limit() {
  using tools::seconds_text;
  const std::string remedy = ". Give it another limit with " + contestant().flag + "-limit.";
  if (limit().visits > 0) {
    require("kata-set-param maxVisits " + std::to_string(limit().visits), remedy);
  } else if (limit().each_move > Seconds(0)) {
    require("time_settings 0 " + seconds_text(limit().each_move) + " 1", remedy);
  } else if (limit().increment > Seconds(0)) {
    require("kata-time_settings fischer " + seconds_text(limit().clock) + ' ' +
                seconds_text(limit().increment),
            remedy);
  } else if (limit().has_clock()) {
    require("time_settings " + seconds_text(limit().clock) + " 0 0", remedy);
  }
}

void GtpClient::set_stones(const go::Position& opening) {
  const std::vector<go::Turn>& stones = opening.setup().stones;
  if (stones.empty()) return;
  const auto is_black = [](go::Turn stone) { return stone.color == go::Color::black; };
  const bool handicap = stones.size() > 1 && std::all_of(stones.begin(), stones.end(), is_black) &&
                        commands_.contains("set_free_handicap");
  if (!handicap && !commands_.contains("set_position")) {
    for (const go::Turn stone : stones) require("play " + gtp_turn(opening, stone));
    return;
  }
  std::string command = handicap ? "set_free_handicap" : "set_position";
  for (const go::Turn stone : stones) {
    command += ' ' + (handicap ? opening.move_text(stone.move) : gtp_turn(opening, stone));
  }
  require(command);
}

void GtpClient::new_game(const go::Position& opening) {
  const std::string width = std::to_string(opening.width());
  require(opening.width() == opening.height()
              ? "boardsize " + width
              : "rectangular_boardsize " + width + ' ' + std::to_string(opening.height()));
  require("clear_board");
  if (takes_rules()) require("kata-set-rules " + go::rules_json(opening.rules()));
  require("komi " + fmt::to_string(opening.komi()));
  // Otherwise the second game of a pair would be quicker, and a resumed match another match.
  if (commands_.contains("clear_cache")) require("clear_cache");
  set_limit();
  set_stones(opening);
  for (const go::Turn turn : opening.history()) require("play " + gtp_turn(opening, turn));
}

void GtpClient::tell_time(go::Color color) {
  const Seconds left = limit().has_clock() ? time_left() : limit().each_move;
  if ((!limit().has_clock() && left == Seconds(0)) || !commands_.contains("time_left")) return;
  // Plain GTP has only whole seconds.
  const bool exact = !limit().has_clock() || commands_.contains("kata-time_settings");
  query("time_left " + gtp_color(color) + ' ' +
        tools::seconds_text(exact ? left : Seconds(std::floor(left.count()))) +
        (limit().has_clock() ? " 0" : " 1"));
}

std::optional<go::Move> GtpClient::generate(const go::Position& position, bool clean_up) {
  tell_time(position.color_to_move());
  const bool can_clean = clean_up && commands_.contains("kgs-genmove_cleanup");
  Response response;
  think((can_clean ? "kgs-genmove_cleanup " : "genmove ") + gtp_color(position.color_to_move()),
        [&](std::string_view line) { return response.take(line); });
  if (!response.ok) forfeit("protocol", "refused to move: " + tools::quote(response.text));
  if (tools::lower_case(tools::trim(response.text)) == "resign") return std::nullopt;
  std::optional<go::Move> move;
  try {
    move = parse_move(position, response.text);
  } catch (const Error& error) {
    forfeit("illegal move", std::string("gave no move: ") + error.what());
  }
  if (!position.is_legal(*move)) forfeit("illegal move", "played " + position.move_text(*move));
  return move;
}

void GtpClient::tell(const go::Position& position, go::Turn turn) {
  const std::string move = gtp_turn(position, turn);
  const Response response = query("play " + move);
  if (response.ok) return;
  forfeit("protocol", "refused the legal move " + move + ": " + tools::quote(response.text));
}

std::vector<go::Move> GtpClient::dead_stones(const go::Position& position) {
  const Response response = query("final_status_list dead");
  if (!response.ok) return {};
  std::vector<go::Move> dead;
  try {
    for (const std::string_view word : tools::split_words(response.text)) {
      const go::Move point = parse_move(position, word);
      if (position.at(point) != go::Color::none) dead.push_back(point);
    }
  } catch (const Error& error) {
    forfeit("protocol", std::string("gave a bad list of dead stones: ") + error.what());
  }
  return dead;
}

}  // namespace hornbeam::go_engine
