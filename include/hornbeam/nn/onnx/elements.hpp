#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

#include "hornbeam/io/half.hpp"
#include "hornbeam/nn/onnx/ports.hpp"

// Callers deal in `float`, whatever the model's inputs and outputs are made of.

namespace hornbeam::nn::detail::onnx {

using hornbeam::detail::from_bfloat16;
using hornbeam::detail::from_float16;
using hornbeam::detail::to_bfloat16;
using hornbeam::detail::to_float16;

template <class Integer>
Integer to_integer(float value) {
  const double most = std::min(static_cast<double>(std::numeric_limits<Integer>::max()), 0x1p62);
  const double least = std::numeric_limits<Integer>::min();
  return std::isnan(value) ? 0 : static_cast<Integer>(std::clamp<double>(value, least, most));
}

/// Calls `use(to, from)` with the conversions between `float` and `type`.
template <class Use>
void with_conversions(Element type, Use use) {
  const auto plain = [](auto value) { return static_cast<float>(value); };
  switch (type) {
    case Element::float16:
      return use(to_float16, from_float16);
    case Element::bfloat16:
      return use(to_bfloat16, from_bfloat16);
    case Element::float64:
      return use([](float value) { return double{value}; }, plain);
    case Element::boolean:
      return use([](float value) -> std::uint8_t { return value != 0 ? 1 : 0; }, plain);
    case Element::uint8:
      return use(to_integer<std::uint8_t>, plain);
    case Element::int8:
      return use(to_integer<std::int8_t>, plain);
    case Element::int32:
      return use(to_integer<std::int32_t>, plain);
    case Element::int64:
      return use(to_integer<std::int64_t>, plain);
    default:
      return use(plain, plain);
  }
}

inline void narrow(std::span<const float> values, Element type, std::byte* out) {
  with_conversions(type, [&](auto to, auto /*from*/) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto element = to(values[i]);
      std::memcpy(out + i * sizeof element, &element, sizeof element);
    }
  });
}

inline void widen(const std::byte* elements, Element type, std::span<float> out) {
  with_conversions(type, [&](auto to, auto from) {
    for (std::size_t i = 0; i < out.size(); ++i) {
      decltype(to(0.0f)) element{};
      std::memcpy(&element, elements + i * sizeof element, sizeof element);
      out[i] = from(element);
    }
  });
}

}  // namespace hornbeam::nn::detail::onnx
