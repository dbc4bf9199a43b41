#pragma once

// All that a game of one's own needs. The games and the networks have their own headers.

#include "hornbeam/core/conformance.hpp"
#include "hornbeam/eval/cached.hpp"
#include "hornbeam/eval/device_pool.hpp"
#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/eval/exact.hpp"
#include "hornbeam/eval/rollout.hpp"
#include "hornbeam/eval/uniform.hpp"
#include "hornbeam/search/lcb.hpp"
#include "hornbeam/search/search.hpp"
#include "hornbeam/search/uct.hpp"
#include "hornbeam/search/weighting.hpp"
