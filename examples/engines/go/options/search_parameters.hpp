#pragma once

#include "engines/go/options/parameters.hpp"

/// The rows of the table that tune the search and its use of the network. They refer to `o`.
namespace hornbeam::go_engine::row {

Parameters selection(Options& o);
Parameters back_up(Options& o);
Parameters network(Options& o);

}  // namespace hornbeam::go_engine::row
