#include "hornbeam/nn/reference.hpp"

#include "kernels.hpp"

hornbeam::nn::Backend hornbeam::backends::reference() { return nn::reference_backend(); }
