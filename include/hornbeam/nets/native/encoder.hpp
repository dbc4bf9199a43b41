#pragma once

// Programs written for the first release find `Encoder` under this path.
#include "hornbeam/nn/encoder.hpp"
