#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "hornbeam/io/safetensors.hpp"

// A loose safetensors file is its header, a line break and its data. With no length and no checksum
// to keep right, a change to it reaches the reader behind the container.
namespace fuzz {

inline std::string loosened(const std::string& file) {
  std::uint64_t length = 0;
  file.copy(reinterpret_cast<char*>(&length), sizeof length);
  auto header = nlohmann::json::parse(file.substr(sizeof length, length));
  header["__metadata__"].erase("checksum");
  return header.dump() + '\n' + file.substr(sizeof length + length);
}

/// Bytes that do not start like a header are taken as they are.
inline std::string tightened(std::string_view loose) {
  if (!loose.starts_with('{')) return std::string(loose);
  const std::uint64_t length = std::min(loose.find('\n'), loose.size());
  std::string file(reinterpret_cast<const char*>(&length), sizeof length);
  return file.append(loose.substr(0, length))
      .append(loose.substr(std::min(length + 1, loose.size())));
}

}  // namespace fuzz
