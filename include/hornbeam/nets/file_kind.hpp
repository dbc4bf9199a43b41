#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "hornbeam/io/gzip.hpp"

/// Telling network files apart by content, so that a reader given the wrong one can name it.
namespace hornbeam::detail {

enum class FileKind { unknown, lc0, leela_text, katago, safetensors, onnx, zip };

/// A name, then the model version and the two numbers of input features.
inline bool starts_like_katago(std::string_view bytes) {
  for (int token = 0; token < 4; ++token) {
    bytes.remove_prefix(std::min(bytes.find_first_not_of(spaces), bytes.size()));
    const std::string_view word = bytes.substr(0, bytes.find_first_of(spaces));
    const auto fits = [&](unsigned char c) { return token == 0 ? c > ' ' : c >= '0' && c <= '9'; };
    if (word.empty() || !std::all_of(word.begin(), word.end(), fits)) return false;
    bytes.remove_prefix(word.size());
  }
  return true;
}

/// From the first kilobyte or so of the unpacked content.
inline FileKind file_kind(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\x0D\xC0\x01\0\0"sv)) return FileKind::lc0;
  if (bytes.starts_with("PK\x03\x04")) return FileKind::zip;
  if (bytes.size() > 8 && bytes.substr(4).starts_with("\0\0\0\0{"sv)) return FileKind::safetensors;
  if (starts_like_katago(bytes)) return FileKind::katago;
  for (const std::string_view version : {"1\n", "2\n", "1\r\n", "2\r\n"}) {
    if (bytes.starts_with(version)) return FileKind::leela_text;
  }
  // The version of the format, then the producer's name, the graph or a field between them.
  constexpr std::string_view next_keys = "\x12\x1A\x22\x28\x32\x3A";
  const bool onnx =
      bytes.size() > 2 && bytes[0] == 0x08 && next_keys.find(bytes[2]) != std::string_view::npos;
  return onnx ? FileKind::onnx : FileKind::unknown;
}

inline std::string describe(FileKind kind) {
  constexpr std::array names{"an unknown kind of file",
                             "an Lc0 (chess) network",
                             "a network in the retired text format of Lc0 and Leela Zero",
                             "a KataGo (Go) network",
                             "a safetensors file",
                             "an ONNX model",
                             "a zip archive or PyTorch checkpoint"};
  return names[static_cast<std::size_t>(kind)];
}

/// Throws if the file is recognisably something else. An unknown start is left to the reader.
inline void refuse_other_kinds(ByteReader& file, FileKind wanted) {
  const FileKind found = file_kind(file.peek(1024));
  if (found == wanted || found == FileKind::unknown) return;
  file.fail("is " + describe(found) + ", not " + describe(wanted));
}

}  // namespace hornbeam::detail
