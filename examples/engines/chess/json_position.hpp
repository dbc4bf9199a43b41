#pragma once

#include <iostream>
#include <string>
#include <vector>

#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/notation.hpp"

#include "engines/common/cli/words.hpp"
#include "engines/common/json.hpp"

/// Reading a position from JSON, for `eval`.
namespace hornbeam::chess_engine {

using tools::Json;

/// The field, or null if it is absent. Throws if it has another type.
inline Json field(const Json& record, const char* name, bool (Json::*fits)() const,
                  const char* type) {
  Json value = record.value(name, Json());
  if (!record.contains(name) || (value.*fits)()) return value;
  throw Error(std::string("`") + name + "` must be " + type + ", not " +
              tools::quote(tools::json_text(value)));
}

inline chess::Position position_of(const Json& record, bool chess960) {
  const Json fen = field(record, "fen", &Json::is_string, "a string");
  if (fen.is_null()) throw Error("the field `fen` is missing");
  std::vector<std::string> warnings;
  chess::Position position = chess::parse_fen(fen.get<std::string>(), {chess960}, &warnings);
  for (const std::string& warning : warnings) std::cerr << warning << '\n';
  for (const Json& move : field(record, "moves", &Json::is_array, "a list")) {
    if (!move.is_string()) throw Error("`moves` must be a list of strings");
    chess::check_room_for_move(position);
    position.play(chess::parse_move(position, move.get<std::string>()));
  }
  return position;
}

}  // namespace hornbeam::chess_engine
