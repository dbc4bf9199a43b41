// The commands that change or show the board.
#include <algorithm>

#include "hornbeam/games/go/sgf.hpp"

#include "engines/common/io/files.hpp"
#include "engines/common/system/destination.hpp"
#include "engines/go/diagram.hpp"
#include "engines/go/gtp/gtp.hpp"
#include "engines/go/json_position.hpp"
#include "engines/go/log.hpp"

namespace hornbeam::go_engine {
namespace {

/// Puts the words that GTP prescribes for a failure before the cause.
template <class Work>
auto failing_as(const std::string& standard, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(standard + ": " + error.what());
  }
}

go::Setup empty_board(const go::Position& game) {
  return {
      .width = game.width(), .height = game.height(), .rules = game.rules(), .komi = game.komi()};
}

std::string boardsize(Session& session, Words words) {
  std::string text = whole(words);
  std::ranges::replace(text, ':', ' ');
  const auto sides = tools::split_words(text);
  if (sides.empty() || sides.size() > 2)
    throw Error("syntax error: expected a size, not " + tools::quote(whole(words)));
  go::Setup setup = empty_board(session.game);
  failing_as("unacceptable size", [&] {
    setup.width = static_cast<int>(tools::parse_integer(sides.front(), go::min_size, go::max_size));
    setup.height = static_cast<int>(tools::parse_integer(sides.back(), go::min_size, go::max_size));
  });
  session.start_game(go::Position(setup));
  return {};
}

std::string clear_board(Session& session, Words /*words*/) {
  session.start_game(go::Position(empty_board(session.game)));
  return {};
}

std::string komi(Session& session, Words words) {
  failing_as("unacceptable komi", [&] {
    session.game.set_komi(static_cast<float>(tools::parse_real(words[0], -400, 400)));
  });
  if (session.options.forced_komi) session.game.set_komi(*session.options.forced_komi);
  return {};
}

std::string play(Session& session, Words words) {
  const go::Color color = failing_as("syntax error", [&] { return go::parse_color(words[0]); });
  failing_as("illegal move", [&] {
    session.game.play_checked({color, parse_point(words[1], session.game.setup())},
                              session.options.play);
  });
  return {};
}

std::string undo(Session& session, Words /*words*/) {
  go::Position& game = session.game;
  failing_as("cannot undo", [&] { game.undo(); });
  // A search for the other colour has changed the turn. As in KataGo, `undo` forgets that too.
  const std::vector<go::Turn> turns = game.history();
  game.set_to_move(turns.empty() ? game.setup().to_move : go::opponent(turns.back().color));
  return {};
}

std::string set_position(Session& session, Words words) {
  if (words.size() % 2 == 1) throw Error("syntax error: expected pairs of a colour and a vertex");
  go::Setup setup = empty_board(session.game);
  for (std::size_t i = 0; i < words.size(); i += 2) {
    setup.stones.push_back(
        {go::parse_color(words[i]), parse_point(words[i + 1], session.game.setup())});
  }
  session.game = go::Position(setup);
  return {};
}

go::Position with_handicap(const go::Position& game, std::vector<go::Turn> stones) {
  go::Setup setup = empty_board(game);
  setup.stones = std::move(stones);
  setup.to_move = go::Color::white;
  return go::Position(setup);
}

std::string vertices(const go::Position& game, const std::vector<go::Turn>& stones) {
  std::vector<std::string> names;
  names.reserve(stones.size());
  for (const go::Turn stone : stones) names.push_back(game.move_text(stone.move));
  return tools::join(names);
}

std::vector<go::Turn> stones_on(const go::Position& game, go::Color color) {
  std::vector<go::Turn> stones;
  for (int i = 0; i < game.width() * game.height(); ++i) {
    const go::Move point = go::Move::at(i % game.width(), i / game.width());
    if (game.at(point) == color) stones.push_back({color, point});
  }
  return stones;
}

void require_empty(const go::Position& game) {
  if (stones_on(game, go::Color::black).empty() && stones_on(game, go::Color::white).empty())
    return;
  throw Error("board not empty");
}

std::size_t handicap_count(const go::Position& game, std::string_view word) {
  require_empty(game);
  return failing_as("invalid number of stones", [&] {
    return tools::parse_integer(word, 2, game.width() * game.height() - 1);
  });
}

std::string fixed_handicap(Session& session, Words words) {
  const go::Position& game = session.game;
  const auto count = static_cast<int>(handicap_count(game, words[0]));
  session.game = with_handicap(game, failing_as("invalid number of stones", [&] {
                                 return go::fixed_handicap(count, game.width(), game.height());
                               }));
  return vertices(game, game.setup().stones);
}

/// The usual points as far as the board has them, and then those that the evaluator likes best.
std::string place_free_handicap(Session& session, Words words) {
  const go::Position& game = session.game;
  const std::size_t count = handicap_count(game, words[0]);
  const int shorter = std::min(game.width(), game.height());
  const std::size_t usual = shorter > 7 && game.width() * game.height() % 2 == 1 ? 9 : 4;
  go::Setup setup = empty_board(game);
  if (shorter >= 7) {
    setup.stones =
        go::fixed_handicap(static_cast<int>(std::min(count, usual)), game.width(), game.height());
  }
  while (setup.stones.size() < count) {
    // A komi that keeps the game close keeps the evaluator interested.
    setup.komi = std::min(400.0f, 7.5f + 12 * static_cast<float>(setup.stones.size()));
    std::vector<float> policy =
        session.evaluators->outputs(std::array{go::Position(setup)}, {})[0].policy;
    std::ranges::replace_if(policy, [](float prior) { return std::isnan(prior); }, -1.0f);
    const auto best =
        static_cast<int>(std::max_element(policy.begin(), policy.end() - 1) - policy.begin());
    setup.stones.push_back(
        {go::Color::black, go::Move::at(best % game.width(), best / game.width())});
  }
  session.game = with_handicap(game, setup.stones);
  return vertices(game, game.setup().stones);
}

std::string set_free_handicap(Session& session, Words words) {
  require_empty(session.game);
  session.game = failing_as("bad vertex list", [&] {
    std::vector<go::Turn> stones;
    for (const auto word : words)
      stones.push_back({go::Color::black, parse_point(word, session.game.setup())});
    return with_handicap(session.game, std::move(stones));
  });
  return {};
}

std::string showboard(Session& session, Words /*words*/) {
  const go::Position& game = session.game;
  return "\n" + tools::join(diagram(game), "\n") + "\n" + go::color_name(game.color_to_move()) +
         " to move after move " + std::to_string(game.move_count()) + "; " +
         go::rules_text(game.rules()) + ", komi " + fmt::to_string(game.komi()) +
         "; Black has lost " + std::to_string(game.lost_stones(go::Color::black)) +
         " stones, White " + std::to_string(game.lost_stones(go::Color::white));
}

std::string loadsgf(Session& session, Words words) {
  go::ReplayOptions replay{
      .rules = session.game.rules(), .komi = session.game.komi(), .play = session.options.play};
  if (words.size() > 1 && words.back().find_first_not_of("-0123456789") == std::string_view::npos) {
    replay.moves = tools::parse_integer(words.back(), 1, INT64_MAX) - 1;
    words = words.first(words.size() - 1);
  }
  session.start_game(failing_as("cannot load file", [&] {
    const go::SgfFile file = go::read_sgf(tools::to_path(whole(words)));
    const go::SgfGame& game = file.games.front();
    for (const std::string& skipped : file.skipped.messages) log_line("Skipped " + skipped);
    for (const std::string& warning : game.warnings) log_line("Warning: " + warning);
    return game.position(replay);
  }));
  session.loaded = whole(words);
  return {};
}

/// Whether the file holds just what `printsgf` wrote, or would have written, earlier in this game.
bool is_earlier_record(const std::filesystem::path& path, const Session& session) {
  if (tools::known_size(path) > 1 << 20) return false;
  const std::string old = tools::read_file(path);
  if (session.printed.contains(old)) return true;
  for (go::Position game = session.game; go::to_sgf(game) != old; game.undo()) {
    if (game.move_count() == 0) return false;
  }
  return true;
}

std::string printsgf(Session& session, Words words) {
  std::string text = go::to_sgf(session.game);
  if (words.empty() || whole(words) == "-") return text;
  const auto is_ours = [&](const auto& old) { return is_earlier_record(old, session); };
  // To save again where this program saved and then loaded the game loses nothing.
  const bool updates = tools::known_size(tools::to_path(session.loaded)) > 0 &&
                       is_ours(tools::to_path(session.loaded));
  tools::check_destination(whole(words), session.options.common,
                           "is not an earlier record of this game", is_ours,
                           {updates ? "" : session.loaded});
  tools::write_file(tools::to_path(whole(words)), text);
  session.printed.insert(std::move(text));
  return {};
}

}  // namespace

std::vector<GtpCommand> game_commands() {
  constexpr std::size_t any = GtpCommand::any;
  return {
      {"boardsize", "SIZE or WIDTH:HEIGHT", 1, 2, boardsize},
      {"rectangular_boardsize", "WIDTH HEIGHT", 1, 2, boardsize},
      {"clear_board", "", 0, 0, clear_board},
      {"komi", "POINTS", 1, 1, komi},
      {"get_komi", "", 0, 0,
       [](Session& session, Words) { return fmt::to_string(session.game.komi()); }},
      {"play", "COLOUR VERTEX", 2, 2, play},
      {"undo", "", 0, 0, undo},
      {"set_position", "COLOUR VERTEX ...", 0, any, set_position},
      {"fixed_handicap", "STONES", 1, 1, fixed_handicap},
      {"place_free_handicap", "STONES", 1, 1, place_free_handicap},
      {"set_free_handicap", "VERTEX ...", 0, any, set_free_handicap},
      {"list_stones", "COLOUR", 1, 1,
       [](Session& session, Words words) {
         return vertices(session.game, stones_on(session.game, go::parse_color(words[0])));
       }},
      {"showboard", "", 0, 0, showboard},
      {"loadsgf", "FILE [MOVE_NUMBER]", 1, any, loadsgf},
      {"printsgf", "[FILE]", 0, any, printsgf},
  };
}

}  // namespace hornbeam::go_engine
