#pragma once

#include <memory>

#include "engines/chess/adapter.hpp"
#include "engines/common/review/reviewer.hpp"

namespace hornbeam::chess_engine {

/// Refers to the adapter.
std::unique_ptr<tools::Reviewer> make_reviewer(const Adapter& adapter);

}  // namespace hornbeam::chess_engine
