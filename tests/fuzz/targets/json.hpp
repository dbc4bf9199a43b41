#pragma once

#include "hornbeam/io/input_file.hpp"

#include "engines/chess/json_position.hpp"
#include "engines/common/match/journal.hpp"
#include "engines/go/analysis/query.hpp"
#include "fuzz/target.hpp"

/// What the programs read as JSON: queries, positions and a match's journal. The first byte
/// chooses.
namespace fuzz::json {

inline tools::MatchIdentity match_identity() { return {{{"seed", 1}}, {{"net", "checksum 1"}}}; }

inline std::size_t games_in_journal(const std::filesystem::path& path) {
  return tools::Journal({path.string()}, match_identity()).entries().size();
}

inline void read_journal(std::string_view bytes) {
  const std::size_t games = read_as_file(bytes, games_in_journal);
  require(surely([] { return games_in_journal(scratch_path()); }) == games,
          "mending a journal keeps its games");
}

inline void read_query(std::string_view text) {
  const go_engine::Query query = go_engine::parse_query(tools::parse_json_object(text), {});
  for (const auto& turn : query.turns) surely([&] { return query.position(turn.number); });
}

inline void run(std::string_view bytes) {
  if (bytes.empty()) return;
  const char reader = bytes[0];
  bytes.remove_prefix(1);
  if (reader == 'q') read_query(bytes);
  if (reader == 'g') go_engine::position_of(tools::parse_json_object(bytes));
  if (reader == 'c') chess_engine::position_of(tools::parse_json_object(bytes), false);
  if (reader == 'j') read_journal(bytes);
}

inline std::string written_journal() {
  tools::Journal journal({file_with("").string()}, match_identity());
  journal.add({.ending = "mate", .names = {"a", "b"}, .record = "1. e4 *\n"});
  journal.add({.game = {.number = 1, .result = -1}, .forfeit = true});
  return detail::read_file(scratch_path());
}

inline Seeds seeds() {
  return {R"json(q{"id":"a","boardXSize":3,"boardYSize":4,"rules":"japanese","komi":6.5,
"initialStones":[["B","A1"]],"initialPlayer":"W","moves":[["W","(1,1)"],["B","pass"]],
"analyzeTurns":[0,2],"priority":1,"priorities":[1,2.0],"maxVisits":5,"includePolicy":true,
"whiteHandicapBonus":"N","overrideSettings":{"maxTime":1,"humanSLProfile":"rank_1d"},
"avoidMoves":[{"player":"B","untilDepth":2,"moves":["B2"]}],"reportDuringSearchEvery":0.5})json",
          R"(g{"width":2,"height":3,"rules":{"ko":"SIMPLE"},"komi":0,"setup":[["W","A1"]],
"moves":[["B","B2"],["W","pass"]],"to_move":"W"})",
          R"(c{"fen":"4k3/8/8/8/8/8/8/4K2R w K -","moves":["e1g1","Kd7"]})",
          'j' + written_journal()};
}

}  // namespace fuzz::json
