#pragma once

namespace hornbeam::nn {

/// Of the factors of a network's products. A back end refuses those that it lacks.
enum class Precision {
  fp32,
  fp16,   ///< On GPUs.
  int16,  ///< On CPUs: fixed point, with a scale for each vector.
  /// The fastest that the device has and the network can bear: its errors must be within those that
  /// KataGo allows its half precision.
  automatic,
};

}  // namespace hornbeam::nn
