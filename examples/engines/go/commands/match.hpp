#pragma once

#include <memory>

#include "engines/common/match/table.hpp"
#include "engines/go/options/options.hpp"

namespace hornbeam::go_engine {

/// Go between GTP engines. Refers to the options, which may be set later.
std::shared_ptr<tools::MatchRules> match_rules(const Options& options);

}  // namespace hornbeam::go_engine
