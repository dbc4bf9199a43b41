#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace hornbeam {

/// Turns at least one logit into as many probabilities. `out` may be `logits`.
inline void softmax(std::span<const float> logits, float temperature, std::span<float> out) {
  const float largest = *std::max_element(logits.begin(), logits.end());
  const float sharpness = 1 / temperature;
  float sum = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    out[i] = std::exp((logits[i] - largest) * sharpness);
    sum += out[i];
  }
  for (float& share : out) share /= sum;
}

}  // namespace hornbeam
