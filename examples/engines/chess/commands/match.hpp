#pragma once

#include <memory>

#include "engines/common/match/table.hpp"

namespace hornbeam::chess_engine {

/// Chess between UCI engines. Refers to the flag, which may be set later.
std::shared_ptr<tools::MatchRules> match_rules(const bool& chess960);

}  // namespace hornbeam::chess_engine
