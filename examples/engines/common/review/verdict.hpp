#pragma once

#include "engines/common/review/reviewer.hpp"

namespace hornbeam::tools {

/// Sets the loss, the mark and the remark of a move whose candidates are scored and named.
void give_verdict(ReviewedMove& move, const ReviewStyle& style);

}  // namespace hornbeam::tools
