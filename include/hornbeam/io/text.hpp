#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <cwchar>
#include <filesystem>
#include <locale>
#include <string>
#include <string_view>
#include <utility>

#include "hornbeam/core/error.hpp"

/// Text is UTF-8 throughout. The standard library does the converting.
namespace hornbeam::detail {

inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline std::string path_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

inline std::filesystem::path to_path(std::string_view name) {
  return std::u8string(name.begin(), name.end());
}

// Microsoft's library calls this deprecated, but the standard has nothing in its place.
#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4996)
#endif
inline const auto& utf16_codec() {
  return std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic());
}
#ifdef _MSC_VER
#pragma warning(pop)
#endif

inline std::string from_utf16(std::u16string_view units, const std::string& name) {
  std::string text(3 * units.size(), '\0');
  auto* const begin = reinterpret_cast<char8_t*>(text.data());
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  utf16_codec().out(state, units.data(), units.data() + units.size(), read, begin,
                    begin + text.size(), written);
  text.resize(static_cast<std::size_t>(written - begin));
  if (read == units.data() + units.size()) return text;
  throw Error(name + ": line " + std::to_string(std::ranges::count(text, '\n') + 1) +
              ": is not valid UTF-16, which the file's byte-order mark declares");
}

/// The length of the start of `bytes` that is well-formed UTF-8.
inline std::size_t utf8_prefix(std::string_view bytes) {
  const auto* const begin = reinterpret_cast<const char8_t*>(bytes.data());
  std::size_t length = 0;
  for (std::size_t step = 1; step > 0 && length < bytes.size(); length += step) {
    std::array<char16_t, 256> units;
    std::mbstate_t state{};
    const char8_t* read = nullptr;
    char16_t* written = nullptr;
    utf16_codec().in(state, begin + length, begin + bytes.size(), read, units.data(),
                     units.data() + units.size(), written);
    step = static_cast<std::size_t>(read - begin) - length;
  }
  return length;
}

inline bool is_utf8(std::string_view bytes) { return utf8_prefix(bytes) == bytes.size(); }

/// With U+FFFD for each byte that is not UTF-8.
inline std::string valid_utf8(std::string_view bytes) {
  std::string text;
  while (true) {
    const std::size_t length = utf8_prefix(bytes);
    text += bytes.substr(0, length);
    if (length == bytes.size()) return text;
    text += replacement_character;
    bytes.remove_prefix(length + 1);
  }
}

/// What a reader says of text that `valid_utf8` has changed.
inline constexpr std::string_view not_utf8 =
    "is not UTF-8, so some of its letters are replaced. Save the file as UTF-8 to keep them.";

/// Throws for what people take for a text file, and says what it is.
inline void require_text(std::string_view bytes, const std::string& name) {
  for (const char* magic : {"\x1F\x8B", "PK\3\4", "BZh9", "\x28\xB5\x2F\xFD", "7z\xBC\xAF",
                            "\xFD\x37zXZ", "Rar!\x1A"}) {
    if (bytes.starts_with(magic)) throw Error(name + ": is compressed. Unpack it first.");
  }
  if (bytes.starts_with("{\\rtf")) throw Error(name + ": is rich text. Save it as plain text.");
  const auto zeros = [&](std::size_t a, std::size_t b) {
    return b < bytes.size() && bytes[a] == 0 && bytes[b] == 0;
  };
  if (zeros(0, 2) || zeros(1, 3) || zeros(0, 1) || zeros(2, 3)) {
    throw Error(name + ": is binary, UTF-32, or UTF-16 with no byte-order mark. Save it as UTF-8.");
  }
}

/// A file's bytes as a parser takes them: unchanged, unless a byte-order mark declares UTF-16. The
/// formats' own syntax is ASCII, so a parser needs `valid_utf8` only for the names that it keeps.
inline std::string decode_text(std::string bytes, const std::string& name) {
  require_text(bytes, name);
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  if (!big_endian && !bytes.starts_with("\xFF\xFE")) {
    return std::move(bytes.erase(0, bytes.starts_with(byte_order_mark) ? 3 : 0));
  }
  std::u16string units(bytes.size() / 2 - 1, 0);
  std::memcpy(units.data(), &bytes[2], 2 * units.size());
  for (char16_t& unit : units)
    unit = big_endian ? static_cast<char16_t>(unit << 8 | unit >> 8) : unit;
  return from_utf16(units, name);
}

}  // namespace hornbeam::detail
