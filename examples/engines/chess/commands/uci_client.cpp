#include "engines/chess/commands/uci_client.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

#include "hornbeam/games/chess/notation.hpp"

#include "engines/chess/uci/uci.hpp"
#include "engines/common/cli/words.hpp"

namespace hornbeam::chess_engine {
namespace {

template <class Number>
std::optional<Number> number_after(const std::vector<std::string_view>& words,
                                   std::string_view key) {
  const auto at = std::find(words.begin(), words.end(), key);
  if (words.end() - at < 2) return std::nullopt;
  return tools::parse_number<Number>(at[1]);
}

void take_info(std::vector<std::string_view> words, UciAnswer& answer) {
  words.erase(std::find(words.begin(), words.end(), "string"), words.end());
  if (number_after<int>(words, "multipv").value_or(1) != 1) return;
  answer.nodes = number_after<std::uint64_t>(words, "nodes").value_or(answer.nodes);
  const auto has = [&](std::string_view key) {
    return std::find(words.begin(), words.end(), key) != words.end();
  };
  if (!has("score") || has("lowerbound") || has("upperbound")) return;
  answer.centipawns = number_after<int>(words, "cp");
  answer.mate = number_after<int>(words, "mate");
}

/// With the whole game, which the engine needs for repetitions and for its network's history.
std::string position_command(const chess::Position& position) {
  const std::string fen = chess::to_fen(position.start());
  std::string text = fen == chess::start_fen ? "position startpos" : "position fen " + fen;
  if (position.move_count() > 0) text += " moves";
  for (const chess::Move move : position.moves()) text += ' ' + position.move_text(move);
  return text;
}

std::string whole_milliseconds(Seconds time, long long least) {
  return std::to_string(std::max(std::llround(1000 * time.count()), least));
}

}  // namespace

std::string UciClient::set_option(std::string_view name, std::string_view value) const {
  if (std::find(options_.begin(), options_.end(), tools::lower_case(name)) == options_.end()) {
    refuse("declares no option " + tools::quote(name) + ", only: " + tools::join(options_, ", "));
  }
  const std::string command = "setoption name " + std::string(name);
  return value.empty() ? command + '\n' : command + " value " + std::string(value) + '\n';
}

std::string UciClient::greet() {
  std::string reported;
  options_.clear();
  chess960_ = false;
  // Hornbeam and Lc0 go on after a bad value or network, and the match would measure another thing.
  const auto check = [&](std::string_view line) {
    if (tools::lower_case(line.substr(0, 17)) == "info string error" ||
        line.starts_with("error ")) {
      refuse("says: " + tools::plain_line(line));
    }
    if (line.starts_with("info string warning: ")) {
      std::cerr << contestant().flag + ": " + tools::plain_line(line.substr(12)) + '\n';
    }
  };
  ask("uci", [&](std::string_view line) {
    check(line);
    if (line.starts_with("id name ")) reported = line.substr(8);
    if (line.starts_with("option name ") && options_.size() < 10'000) {
      const std::string_view rest = line.substr(12);
      options_.push_back(tools::lower_case(tools::plain_line(rest.substr(0, rest.find(" type ")))));
    }
    return line == "uciok";
  });
  std::string request;
  for (const std::string_view setting : contestant().settings) {
    const std::size_t equals = setting.find('=');
    request += set_option(tools::trim(setting.substr(0, equals)),
                          equals == setting.npos ? "" : tools::trim(setting.substr(equals + 1)));
  }
  ask(request + "ucinewgame\nisready", [&](std::string_view line) {
    check(line);
    return line == "readyok";
  });
  if (reported.ends_with(name_suffix)) reported.resize(reported.size() - name_suffix.size());
  return reported;
}

void UciClient::new_game(bool chess960) {
  const std::string variant =
      chess960 == chess960_ ? "" : set_option("UCI_Chess960", chess960 ? "true" : "false");
  chess960_ = chess960;
  ask(variant + "ucinewgame\nisready", [](std::string_view line) { return line == "readyok"; });
}

std::string UciClient::go_command(int side, const Client& opponent) const {
  if (limit().visits > 0) return "go nodes " + std::to_string(limit().visits);
  if (limit().each_move > Seconds(0)) {
    return "go movetime " + whole_milliseconds(limit().each_move, 1);
  }
  if (!limit().has_clock()) return "go";
  const Client& other = opponent.limit().has_clock() ? opponent : *this;
  const Client& white = side == chess::white ? *this : other;
  const Client& black = side == chess::white ? other : *this;
  // Some engines take a time of 0 for no limit.
  return "go wtime " + whole_milliseconds(white.time_left(), 1) + " btime " +
         whole_milliseconds(black.time_left(), 1) + " winc " +
         whole_milliseconds(white.limit().increment, 0) + " binc " +
         whole_milliseconds(black.limit().increment, 0);
}

UciAnswer UciClient::go(const chess::Position& position, const Client& opponent) {
  UciAnswer answer;
  std::string move;
  const auto listen = [&](std::string_view line) {
    const std::vector<std::string_view> words = tools::split_words(line);
    if (words.empty()) return false;
    if (words[0] == "info") take_info(words, answer);
    if (words[0] == "bestmove" && words.size() > 1) move = words[1];
    return words[0] == "bestmove";
  };
  answer.time =
      think(position_command(position) + '\n' + go_command(position.to_move(), opponent), listen);
  count_nodes(answer.nodes);
  try {
    answer.move = chess::parse_move(position, move);
  } catch (const Error&) {
    forfeit("illegal move", "played " + tools::quote(move) + " in " + chess::to_fen(position));
  }
  return answer;
}

}  // namespace hornbeam::chess_engine
