#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>

#include <nlohmann/json.hpp>

#include "hornbeam/search/search.hpp"

#include "support/catch.hpp"

namespace signature {

using Json = nlohmann::json;
using Visits = std::map<std::string, std::uint64_t>;

template <class G>
Visits visits_by_move(const G& root, const hornbeam::Report<G>& report) {
  Visits visits;
  for (const auto& move : report.moves) {
    if (move.visits > 0) visits[root.move_text(move.move)] = move.visits;
  }
  return visits;
}

/// What a file of this folder holds under `name`. With HORNBEAM_RECORD_SIGNATURE set, `found`
/// is written there first.
inline Json recorded(const std::string& file, const std::string& name, const Json& found) {
  const std::string path = HORNBEAM_SOURCE_DIR "/tests/signature/" + file;
  Json all = Json::parse(std::ifstream(path));
  if (std::getenv("HORNBEAM_RECORD_SIGNATURE") != nullptr) {
    all[name] = found;
    std::ofstream out(path);
    const char* before = "{\n";
    for (const auto& entry : all.items()) {
      out << std::exchange(before, ",\n") << Json(entry.key()) << ": " << entry.value();
    }
    out << "\n}\n";
  }
  return all.at(name);
}

}  // namespace signature
