#pragma once

#include <array>
#include <optional>
#include <vector>

#include "hornbeam/games/go/position.hpp"

/// Counting a game between two engines, neither of which is trusted.
namespace hornbeam::go_engine {

/// The stones that Black calls dead, and those that White does.
using DeadClaims = std::array<std::vector<go::Move>, 2>;

/// White's margin, if both claims give the same winner: the narrower of the two.
std::optional<float> agreed_margin(const go::Position& position, const DeadClaims& claims);

/// White's margin after a dispute at `stopped` was played out to `end`, where the claims were made.
/// Without agreement, the only stones that are dead are those that their owner gives up.
float played_out_margin(const go::Position& stopped, const go::Position& end,
                        const DeadClaims& claims);

}  // namespace hornbeam::go_engine
