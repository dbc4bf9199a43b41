#pragma once

#include "engines/go/options/options.hpp"

namespace hornbeam::go_engine {

/// KataGo's JSON analysis protocol on standard input and output. When the input ends, the queries
/// that were sent are finished first, unless the options say otherwise.
int run_analysis(const Options& options);

}  // namespace hornbeam::go_engine
