#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <new>
#include <string>
#include <string_view>
#include <system_error>

#include "hornbeam/core/error.hpp"
#include "hornbeam/io/text.hpp"

/// Reading a user's file, within a limit on its size.
namespace hornbeam::detail {

inline void refuse_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) return;
  throw Error(path_text(path) + ": is a folder, not a file");
}

/// With the cause that `errno` holds.
[[noreturn]] inline void throw_not_opened(const std::filesystem::path& path) {
  std::string cause = std::generic_category().message(errno);
  const std::string name = path_text(path);
  if (name.find(replacement_character) != name.npos) cause += ". Its name was not given in UTF-8.";
  throw Error(name + ": cannot be opened: " + cause);
}

inline std::ifstream open_file(const std::filesystem::path& path) {
  refuse_folder(path);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw_not_opened(path);
  return file;
}

/// 0 where it cannot be told, as for a pipe.
inline std::uint64_t known_size(const std::filesystem::path& path) {
  std::error_code unknown;
  const std::uint64_t size = std::filesystem::file_size(path, unknown);
  return unknown ? 0 : size;
}

/// Tells that a file has changed. It says nothing of age.
struct FileStamp {
  std::uint64_t bytes = 0;
  std::int64_t time = 0;

  static FileStamp of(const std::filesystem::path& path) {
    std::error_code absent;
    const auto written = std::filesystem::last_write_time(path, absent).time_since_epoch();
    return {std::filesystem::file_size(path, absent), static_cast<std::int64_t>(written.count())};
  }
  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

inline void check_file_size(const std::string& name, std::uint64_t bytes,
                            std::uint64_t max_megabytes) {
  if (bytes <= max_megabytes << 20) return;
  throw Error(name + ": is larger than the limit of " + std::to_string(max_megabytes) + " MB");
}

/// Returns `read()`. A file within its limits may still be too much for this machine.
template <class Read>
auto within_memory(const std::string& name, Read read) {
  try {
    return read();
  } catch (const std::bad_alloc&) {
    throw Error(name + ": does not fit in memory");
  }
}

inline std::string read_stream(std::istream& stream, const std::string& name,
                               std::size_t max_megabytes, std::uint64_t expected_size = 0) {
  check_file_size(name, expected_size, max_megabytes);
  return within_memory(name, [&] {
    std::string bytes;
    bytes.reserve(expected_size);
    std::array<char, 1 << 14> block;
    while (stream.read(block.data(), block.size()) || stream.gcount() > 0) {
      const auto count = static_cast<std::size_t>(stream.gcount());
      check_file_size(name, bytes.size() + count, max_megabytes);
      bytes.append(block.data(), count);
    }
    if (stream.bad()) throw Error(name + ": reading failed");
    return bytes;
  });
}

/// The bytes of a file or a pipe.
inline std::string read_file(const std::filesystem::path& path, std::size_t max_megabytes = 512) {
  std::ifstream file = open_file(path);
  return read_stream(file, path_text(path), max_megabytes, known_size(path));
}

/// The same, through `decode_text`.
inline std::string read_text(const std::filesystem::path& path, std::size_t max_megabytes) {
  const std::string name = path_text(path);
  return within_memory(name, [&] { return decode_text(read_file(path, max_megabytes), name); });
}

}  // namespace hornbeam::detail
