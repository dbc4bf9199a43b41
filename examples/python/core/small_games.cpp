// In one file, because much of what a game takes to compile is the same for all.
#include "own_network/connect_four_encoder.hpp"
#include "pig/pig_encoder.hpp"
#include "python/core/game_of.hpp"

namespace {

const hornbeam::python::Registration<ConnectFourEncoder> connect_four(
    {.style = {.search = {.proofs = hornbeam::Proofs::any}}, .picture = &ConnectFour::picture});

const hornbeam::python::Registration<PigEncoder> pig;

}  // namespace
