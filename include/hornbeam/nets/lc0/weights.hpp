#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/io/half.hpp"
#include "hornbeam/nets/lc0/message.hpp"
#include "hornbeam/nn/shapes.hpp"

/// Lc0's four ways of storing an array of weights.
namespace hornbeam::lc0::detail {

using Floats = std::vector<float>;
using nn::detail::throw_bad_layer;

/// Applies `convert` to each little-endian element of `Size` bytes.
template <std::size_t Size, class Convert>
Floats unpack(const Message& layer, Convert convert) {
  const std::string_view bytes = layer.bytes(3);
  if (bytes.size() % Size != 0) {
    throw_bad_layer(layer.name(), "has " + std::to_string(bytes.size()) +
                                      " bytes, which is no multiple of " + std::to_string(Size));
  }
  Floats values(bytes.size() / Size);
  std::uint32_t not_finite = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint32_t bits = 0;
    for (std::size_t j = 0; j < Size; ++j) {
      bits |= std::uint32_t{static_cast<unsigned char>(bytes[Size * i + j])} << (8 * j);
    }
    values[i] = convert(bits);
    not_finite |= (~std::bit_cast<std::uint32_t>(values[i]) & 0x7F800000) == 0 ? 1 : 0;
  }
  if (not_finite != 0) throw_bad_layer(layer.name(), "has a weight that is NaN or infinite");
  return values;
}

inline bool has_layer(const Message& parent, int number) {
  return !parent.child(number, "layer").bytes(3).empty();
}

/// Empty if the layer is absent.
inline Floats optional_layer(const Message& parent, int number, const std::string& name) {
  const Message layer = parent.child(number, name);
  if (layer.bytes(3).empty()) return {};
  switch (const std::uint64_t encoding = layer.integer(4, 1)) {
    case 1:
      return unpack<2>(layer, [least = layer.real(1), most = layer.real(2)](std::uint32_t bits) {
        const float t = static_cast<float>(static_cast<int>(bits)) / 65535;
        return least * (1 - t) + most * t;
      });
    case 2:
      return unpack<2>(layer, hornbeam::detail::from_float16);
    case 3:
      return unpack<2>(layer, [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16); });
    case 4:
      return unpack<4>(layer, [](std::uint32_t bits) { return std::bit_cast<float>(bits); });
    default:
      throw_bad_layer(layer.name(), "has the encoding " + std::to_string(encoding) +
                                        "; the known ones are 1 to 4");
  }
}

inline Floats required_layer(const Message& parent, int number, const std::string& name) {
  Floats values = optional_layer(parent, number, name);
  if (values.empty()) throw_bad_layer(parent.path_to(name), "is missing");
  return values;
}

}  // namespace hornbeam::lc0::detail
