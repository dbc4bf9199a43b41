// The structs of the C interface as JSON, so that the worker need not know their layout.
#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "hornbeam/hornbeam.h"

namespace {

using Json = nlohmann::json;

Json move_json(const hornbeam_move* move) {
  return move == nullptr ? Json() : Json{{"text", move->text}, {"label", move->label}};
}

Json moves_json(const hornbeam_move* const* moves, std::size_t count) {
  Json list = Json::array();
  for (const hornbeam_move* move : std::span(moves, count)) list.push_back(move_json(move));
  return list;
}

/// The text lasts until the next call.
const char* kept(const Json& json) {
  static std::string text;
  text = json.dump();
  return text.c_str();
}

}  // namespace

extern "C" const char* position_json(const hornbeam_position* position) {
  return kept({{"toMove", position->to_move},
               {"moveCount", position->move_count},
               {"result", position->result_text},
               {"legal", moves_json(position->legal_moves, position->legal_move_count)},
               {"last", move_json(position->last_move)},
               {"record", position->record},
               {"board", position->board},
               {"width", position->width},
               {"height", position->height}});
}

extern "C" const char* report_json(const hornbeam_report* report) {
  constexpr std::size_t most_moves = 6, longest_line = 12;
  Json candidates = Json::array();
  for (const hornbeam_candidate* move :
       std::span(report->candidates, std::min(report->candidate_count, most_moves))) {
    candidates.push_back(
        {{"line", moves_json(move->line, std::min(move->line_length, longest_line))},
         {"visits", move->visits},
         {"value", move->value},
         {"score", move->score},
         {"mate", move->mate}});
  }
  const std::vector ownership(report->ownership, report->ownership + report->ownership_count);
  return kept({{"candidates", candidates},
               {"visits", report->visits},
               {"evaluations", report->evaluations},
               {"value", report->value},
               {"stopReason", report->stop_reason},
               {"ownership", ownership}});
}
