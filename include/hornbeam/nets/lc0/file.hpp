#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <protozero/varint.hpp>

#include "hornbeam/core/error.hpp"
#include "hornbeam/io/gzip.hpp"
#include "hornbeam/nets/file_kind.hpp"
#include "hornbeam/nets/lc0/message.hpp"

namespace hornbeam::lc0::detail {

using hornbeam::detail::ByteReader;

inline constexpr std::size_t max_megabytes = 2048;  ///< Also the limit of Protocol Buffers.

/// A network file, split up but not yet understood. Its fields may come in any order, so nothing
/// can be converted before all is read.
struct NetFile {
  Message version{"min_version"};
  Message format{"format"};
  Message weights{};
  Message onnx{"onnx_model"};
  bool has_weights = false;
  std::uint64_t hash = 0;
};

/// Reads the two outer levels of the file as a stream, since protozero needs a whole message in
/// memory and the largest can then be one block of the network.
class FileParser {
 public:
  explicit FileParser(ByteReader& reader) : reader_(reader) {}

  NetFile parse() && {
    using hornbeam::detail::FileKind;
    hornbeam::detail::refuse_other_kinds(reader_, FileKind::lc0);
    try {
      while (!reader_.at_end()) read_outer_field();
    } catch (const Error&) {
      if (magic_ == lc0_magic) throw;
    }
    if (magic_ != lc0_magic) reader_.fail("is not an Lc0 network: it lacks their magic number");
    file_.hash = reader_.finish();
    return std::move(file_);
  }

 private:
  static constexpr std::uint32_t lc0_magic = 0x1C0;

  [[noreturn]] void fail(const std::string& cause) const {
    reader_.fail("is corrupt at byte " + std::to_string(reader_.offset()) + ": " + cause);
  }

  std::uint64_t read_varint() {
    const std::string_view bytes = reader_.peek(protozero::max_varint_length);
    const char* next = bytes.data();
    std::uint64_t value = 0;
    try {
      value = protozero::decode_varint(&next, bytes.data() + bytes.size());
    } catch (const protozero::exception&) {
      if (std::cmp_less(bytes.size(), protozero::max_varint_length + 0)) {
        reader_.skip(bytes.size() + 1);  // Reports the truncation.
      }
      fail("a number is too long");
    }
    reader_.skip(static_cast<std::uint64_t>(next - bytes.data()));
    return value;
  }

  std::uint64_t read_fixed(std::size_t size) {
    std::array<unsigned char, 8> bytes{};
    reader_.read(bytes.data(), size);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i) value |= std::uint64_t{bytes[i]} << (8 * i);
    return value;
  }

  /// Of a string or message, only the length is read; it is left in `value`.
  Field read_start_of_field() {
    if (++fields_ > 4 * Message::max_fields) fail("there are too many fields");
    const std::uint64_t key = read_varint();
    if (key < 8 || key >> 32 != 0) fail("a field has the number " + std::to_string(key >> 3));
    Field field{.number = static_cast<std::uint32_t>(key >> 3),
                .type = static_cast<WireType>(key & 7)};
    if (field.type == WireType::varint || field.type == WireType::length_delimited) {
      field.value = read_varint();
    } else if (field.type == WireType::fixed32 || field.type == WireType::fixed64) {
      field.value = read_fixed(field.type == WireType::fixed32 ? 4 : 8);
    } else {
      fail("a field has the unknown type " + std::to_string(key & 7));
    }
    if (field.type == WireType::length_delimited && field.value > std::uint64_t{max_megabytes}
                                                                      << 20) {
      fail("a field is larger than the limit of " + std::to_string(max_megabytes) + " MB");
    }
    return field;
  }

  void read_outer_field() {
    const Field field = read_start_of_field();
    if (field.number == 1 && field.type == WireType::fixed32) magic_ = field.value;
    if (field.type != WireType::length_delimited) return;
    file_.has_weights = file_.has_weights || field.number == 10;
    switch (field.number) {
      case 3:
        return read_message(file_.version, field.value);
      case 4:
        return read_message(file_.format, field.value);
      case 10:
        return read_message(file_.weights, field.value);
      case 11:
        return read_message(file_.onnx, field.value);
      default:
        reader_.skip(field.value);
    }
  }

  void read_message(Message& message, std::uint64_t length) {
    const std::uint64_t end = reader_.offset() + length;
    while (reader_.offset() < end) {
      Field field = read_start_of_field();
      const bool has_bytes = field.type == WireType::length_delimited;
      if (reader_.offset() + (has_bytes ? field.value : 0) > end) {
        fail("a field runs past the end of its message");
      }
      if (has_bytes) {
        field.owner = std::make_shared<const std::string>(reader_.read_string(field.value));
        field.bytes = *field.owner;
      }
      try {
        message.add(std::move(field));
      } catch (const Error& error) {
        reader_.fail(error.what());
      }
    }
  }

  ByteReader& reader_;
  NetFile file_;
  std::uint64_t magic_ = 0;
  std::size_t fields_ = 0;
};

}  // namespace hornbeam::lc0::detail
