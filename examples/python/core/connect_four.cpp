#include "own_network/connect_four_encoder.hpp"
#include "python/core/game_of.hpp"

namespace {

const hornbeam::python::Registration<ConnectFourEncoder> connect_four(
    {.style = {.search = {.proofs = hornbeam::Proofs::any}}, .picture = &ConnectFour::picture});

}  // namespace
