#pragma once

// The first release's manual includes the encoder by this path.
#include "own_network/connect_four_encoder.hpp"
