#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/io/output_file.hpp"

// Binary files of little-endian numbers: eight letters, a 32-bit version, the content, and a 64-bit
// checksum of all before it.
namespace hornbeam::detail {

static_assert(std::endian::native == std::endian::little);

struct FileFormat {
  std::string_view magic;
  std::uint32_t version;
  std::string_view description;
};

/// Folds in eight bytes at a time, each by a bijection, so that no change to one word goes unseen.
/// Only the last block of a file may have a length that is no multiple of 8.
inline std::uint64_t checksum(std::uint64_t sum, std::span<const char> block) {
  for (std::size_t at = 0; at < block.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &block[at], std::min<std::size_t>(block.size() - at, 8));
    sum = combine(sum, word);
  }
  return sum;
}

inline constexpr std::size_t file_block_bytes = 1 << 16;

[[noreturn]] inline void throw_for_file(const std::filesystem::path& path, std::string_view cause) {
  throw Error(path_text(path) + ": " + std::string(cause));
}

/// The file appears in `finish`.
class FileWriter {
 public:
  FileWriter(const std::filesystem::path& path, const FileFormat& format) : file_(path) {
    put_bytes(std::as_bytes(std::span(format.magic)));
    put(format.version);
  }

  template <class T>
  void put(const T& plain) {
    put_bytes(std::as_bytes(std::span(&plain, 1)));
  }

  void put_bytes(std::span<const std::byte> bytes) {
    buffer_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (buffer_.size() >= file_block_bytes) flush(buffer_.size() / 8 * 8);
  }

  void finish() {
    flush(buffer_.size());
    file_ << std::string_view(reinterpret_cast<const char*>(&sum_), sizeof sum_);
    file_.commit();
  }

 private:
  void flush(std::size_t bytes) {
    sum_ = checksum(sum_, std::span(buffer_).first(bytes));
    file_ << std::string_view(buffer_).substr(0, bytes);
    buffer_.erase(0, bytes);
  }

  OutputFile file_;
  std::string buffer_;
  std::uint64_t sum_ = 0;
};

/// Checks the whole file before it gives out any of it.
class FileReader {
 public:
  FileReader(std::filesystem::path path, const FileFormat& format)
      : path_(std::move(path)), stream_(path_, std::ios::binary) {
    std::error_code error;
    const std::uint64_t size = left_ = std::filesystem::file_size(path_, error);
    if (error || !stream_) fail("it cannot be read" + (error ? ": " + error.message() : ""));
    std::array<char, 8> magic{};
    if (size >= magic.size()) magic = get<decltype(magic)>();
    if (std::string_view(magic.data(), magic.size()) != format.magic) {
      fail("it is not " + std::string(format.description));
    }
    version_ = get<std::uint32_t>();
    if (version_ > format.version) {
      fail("it has version " + std::to_string(version_) + ", and needs a later Hornbeam");
    }
    require(left_ >= sizeof(std::uint64_t));
    const std::uint64_t header = size - left_;
    verify(size);
    stream_.seekg(static_cast<std::streamoff>(header));
    left_ = size - header - sizeof(std::uint64_t);
  }

  [[nodiscard]] std::uint32_t version() const { return version_; }

  template <class T>
  T get() {
    std::array<std::byte, sizeof(T)> bytes;
    get_bytes(bytes);
    return std::bit_cast<T>(bytes);
  }

  void get_bytes(std::span<std::byte> bytes) {
    const auto size = static_cast<std::streamsize>(bytes.size());
    require(bytes.size() <= left_ &&
            stream_.rdbuf()->sgetn(reinterpret_cast<char*>(bytes.data()), size) == size);
    left_ -= bytes.size();
  }

  void finish() const { require(left_ == 0); }

  void require(bool holds) const {
    if (!holds) fail("it is damaged or cut short");
  }
  [[noreturn]] void fail(std::string_view cause) const { throw_for_file(path_, cause); }

 private:
  void verify(std::uint64_t size) {
    stream_.seekg(0);
    left_ = size;
    std::uint64_t sum = 0;
    for (std::vector<char> block; left_ > sizeof sum;) {
      block.resize(std::min<std::uint64_t>(left_ - sizeof sum, file_block_bytes));
      get_bytes(std::as_writable_bytes(std::span(block)));
      sum = checksum(sum, block);
    }
    require(get<std::uint64_t>() == sum);
  }

  std::filesystem::path path_;
  std::ifstream stream_;
  std::uint64_t left_ = 0;
  std::uint32_t version_ = 0;
};

}  // namespace hornbeam::detail
