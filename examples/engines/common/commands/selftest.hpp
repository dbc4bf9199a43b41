#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engines/common/settings.hpp"

namespace hornbeam::tools {

/// The largest difference from the reference back end in one kind of output.
struct Deviation {
  std::string name{};
  double tolerance = 0;
  double error = 0;

  /// A NaN counts as an infinite error.
  void add(double difference) {
    error = std::isnan(difference) ? INFINITY : std::max(error, std::abs(difference));
  }
  [[nodiscard]] bool passes() const { return error <= tolerance; }
};

/// One network on one back end.
struct Comparison {
  std::string network{};
  std::string backend{};
  std::vector<Deviation> deviations{};
  std::size_t batch = 0;
  double evaluations_per_second = 0;
  std::optional<long> replays{};  ///< Batches replayed as CUDA graphs, where they are counted.
  long warnings = 0;              ///< The back end hides a fault behind each, at a cost in speed.

  [[nodiscard]] bool passes() const { return warnings == 0 && replays != 0 && is_accurate(); }

  [[nodiscard]] bool is_accurate() const {
    return std::all_of(deviations.begin(), deviations.end(),
                       [](const Deviation& deviation) { return deviation.passes(); });
  }
};

struct SelftestOptions {
  double seconds = 0.5;   ///< For measuring each speed.
  double strictness = 1;  ///< Divides the tolerances.
};

/// Whether factors keep only about 10 bits: in 16-bit precisions, and in the TF32 that TensorRT
/// puts in the place of single precision on recent GPUs. `backend` is the name that it gives
/// for the network at hand.
inline bool rounds_coarsely(const Settings& settings, const std::string& backend) {
  return backend.find("int16") != std::string::npos || backend.find("fp16") != std::string::npos ||
         settings.provider == "tensorrt";
}

/// Networks with random weights that, between them, have every kind of layer.
std::vector<Comparison> compare_random_networks(const Settings& settings,
                                                const SelftestOptions& options);

}  // namespace hornbeam::tools
