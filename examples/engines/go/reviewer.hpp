#pragma once

#include <memory>

#include "engines/common/review/reviewer.hpp"
#include "engines/go/adapter.hpp"

namespace hornbeam::go_engine {

/// Refers to the adapter.
std::unique_ptr<tools::Reviewer> make_reviewer(const Adapter& adapter);

}  // namespace hornbeam::go_engine
