#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include <zlib.h>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/io/input_file.hpp"
#include "hornbeam/io/strings.hpp"

namespace hornbeam::detail {

/// The content of a network file, front to back, through a small buffer. Whether it is gzipped is
/// told by its first bytes. Every error starts with the file's name.
class ByteReader {
 public:
  static constexpr std::size_t max_peek = std::size_t{1} << 16;
  static constexpr std::size_t default_max_megabytes = 4096;

  /// Throws for a missing or empty file, and for what a failed download leaves in its place.
  explicit ByteReader(const std::filesystem::path& path,
                      std::size_t max_megabytes = default_max_megabytes)
      : name_(path_text(path)), max_megabytes_(max_megabytes), file_size_(known_size(path)) {
    refuse_folder(path);
    check_file_size(name_, file_size_, max_megabytes);
#ifdef _WIN32
    file_.reset(gzopen_w(path.c_str(), "rb"));
#else
    file_.reset(gzopen(path.c_str(), "rbe"));
#endif
    if (!file_) throw_not_opened(path);
    gzbuffer(file_.get(), max_peek / 2);
    window_.resize(2 * max_peek);
    refuse_failed_download();
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  /// As it lies on the disk, which is hardly more than its content; 0 for a pipe.
  [[nodiscard]] std::uint64_t file_size() const { return file_size_; }
  /// The number of bytes of content consumed so far.
  [[nodiscard]] std::uint64_t offset() const { return unpacked_ - (end_ - begin_); }
  [[nodiscard]] bool at_end() { return peek(1).empty(); }

  /// The next `count` bytes, at most `max_peek`, without consuming them; fewer only at the end.
  /// The view lasts until the next call.
  [[nodiscard]] std::string_view peek(std::size_t count) {
    count = std::min(count, max_peek);
    if (end_ - begin_ < count) refill();
    return {window_.data() + begin_, std::min(count, end_ - begin_)};
  }

  /// Consumes exactly `count` bytes, or throws.
  void read(void* out, std::size_t count) {
    auto* next = static_cast<char*>(out);
    consume(count,
            [&](std::string_view part) { next = std::copy(part.begin(), part.end(), next); });
  }
  void skip(std::uint64_t count) {
    consume(count, [](std::string_view /*part*/) {});
  }
  /// The same, but memory grows only as bytes arrive, so `count` may come from the file itself.
  [[nodiscard]] std::string read_string(std::uint64_t count) {
    std::string bytes;
    bytes.reserve(std::min<std::uint64_t>(count, std::uint64_t{1} << 25));
    consume(count, [&](std::string_view part) { bytes += part; });
    return bytes;
  }

  [[nodiscard]] std::string read_rest() {
    return within_memory(name_, [this] {
      std::string bytes;
      bytes.reserve(file_size_);
      for (; !at_end(); begin_ = end_) bytes.append(window_.data() + begin_, end_ - begin_);
      return bytes;
    });
  }

  /// Consumes the rest, which makes zlib verify its checksum. Returns a hash of the whole content,
  /// the same whether or not it was gzipped.
  std::uint64_t finish() {
    while (!at_end()) begin_ = end_;
    return combine(std::uint64_t{crc_} << 32 | adler_, unpacked_);
  }

  [[noreturn]] void fail(const std::string& cause) const { throw Error(name_ + ": " + cause); }

 private:
  struct Close {
    void operator()(gzFile file) const { gzclose(file); }
  };

  [[noreturn]] void fail_truncated() const {
    fail("is truncated: its content ends after " + std::to_string(unpacked_) +
         " bytes. If it was downloaded, download it again.");
  }

  void refuse_failed_download() {
    if (at_end()) fail("is empty");
    const std::string start = lower_case(trim(peek(256), " \t\r\n\xEF\xBB\xBF"));
    for (const char* opening : {"<!doctype", "<html", "<head", "<body", "<?xml", "<!--"}) {
      if (!start.starts_with(opening)) continue;
      fail("is a web page (HTML), not a network. The download probably failed; try it again.");
    }
    if (start.starts_with("version ") && start.find("git-lfs") != std::string::npos) {
      fail("is a Git LFS pointer, not a network. Run `git lfs pull` to get the file itself.");
    }
  }

  template <class Take>
  void consume(std::uint64_t count, Take take) {
    while (count > 0) {
      if (at_end()) fail_truncated();
      const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(count, end_ - begin_));
      take(std::string_view(window_.data() + begin_, size));
      begin_ += size;
      count -= size;
    }
  }

  void refill() {
    std::memmove(window_.data(), window_.data() + begin_, end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
    char* room = window_.data() + end_;
    const int count = gzread(file_.get(), room, static_cast<unsigned>(window_.size() - end_));
    if (count > 0) account_for(room, count);
    check_stream();
    end_ += count;
  }

  void check_stream() const {
    int status = Z_OK;
    const std::string_view message = gzerror(file_.get(), &status);
    if (status == Z_OK) return;
    if (status == Z_BUF_ERROR) fail_truncated();
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    const std::string cause(
        trim(message.substr(message.rfind(':') + 1)));  // After the file's name.
    if (status == Z_ERRNO) fail("reading failed: " + cause);
    fail("is corrupt: " + cause + " (gzip). If it was downloaded, download it again.");
  }

  void account_for(const char* bytes, std::size_t count) {
    unpacked_ += count;
    if (unpacked_ > std::uint64_t{max_megabytes_} << 20) {
      fail("unpacks to more than the limit of " + std::to_string(max_megabytes_) + " MB");
    }
    crc_ = crc32(crc_, reinterpret_cast<const Bytef*>(bytes), static_cast<uInt>(count));
    adler_ = adler32(adler_, reinterpret_cast<const Bytef*>(bytes), static_cast<uInt>(count));
  }

  std::string name_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::size_t max_megabytes_;
  std::uint64_t file_size_;
  std::vector<char> window_;  ///< Content in [begin_, end_) is unpacked but not yet consumed.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t unpacked_ = 0;
  uLong crc_ = 0;
  uLong adler_ = 1;
};

}  // namespace hornbeam::detail
