#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>
#include <zlib.h>

#include "hornbeam/core/error.hpp"
#include "hornbeam/io/json_limits.hpp"

// The safetensors container: the length of a JSON header, the header, and the tensors' bytes. Our
// files say in its metadata what they are, and carry a checksum. See docs/reference/formats.md.
namespace hornbeam::detail {

static_assert(std::endian::native == std::endian::little);

struct StoredTensor {
  std::string type{};  ///< Such as "F32" or "I16".
  std::vector<std::uint64_t> shape{};
  std::string bytes{};
};

template <class T>
std::string stored_type() {
  return (std::is_floating_point_v<T> ? 'F'
          : std::is_signed_v<T>       ? 'I'
                                      : 'U') +
         std::to_string(8 * sizeof(T));
}

inline std::size_t element_bytes(const std::string& type) {
  if (type == "BOOL" || type == "I8" || type == "U8" || type.starts_with("F8")) return 1;
  for (const std::size_t bytes : {2, 4, 8}) {
    if (type.ends_with(std::to_string(8 * bytes))) return bytes;
  }
  throw Error("has a tensor of the unknown type " + type.substr(0, 20));
}

struct Safetensors {
  std::map<std::string, std::string> metadata{};
  std::map<std::string, StoredTensor> tensors{};

  /// `rest` is the shape of one row.
  template <class T>
  void put(const std::string& name, const std::vector<T>& values,
           std::vector<std::uint64_t> rest = {}) {
    std::uint64_t rows = values.size();
    for (const std::uint64_t size : rest) rows /= size;
    rest.insert(rest.begin(), rows);
    tensors[name] = {stored_type<T>(),
                     std::move(rest),
                     {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}};
  }

  [[nodiscard]] const StoredTensor& tensor(const std::string& name) const {
    const auto found = tensors.find(name);
    if (found == tensors.end()) throw Error("lacks the tensor `" + name + "`");
    return found->second;
  }

  template <class T>
  [[nodiscard]] std::vector<T> get(const std::string& name) const {
    const StoredTensor& stored = tensor(name);
    if (stored.type != stored_type<T>()) {
      throw Error("has `" + name + "` as " + stored.type + ", not as " + stored_type<T>());
    }
    std::vector<T> values(stored.bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), stored.bytes.data(), stored.bytes.size());
    return values;
  }

  /// Empty if it is absent.
  [[nodiscard]] std::string text(const std::string& key) const {
    const auto found = metadata.find(key);
    return found == metadata.end() ? "" : found->second;
  }

  [[nodiscard]] std::uint64_t number(const std::string& key) const {
    const std::string digits = text(key);
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc{} && end == digits.data() + digits.size()) return value;
    throw Error("lacks a whole number for `" + key + "`");
  }

  /// Of the content and not of the file's bytes, so that it survives another program's writer.
  [[nodiscard]] std::uint32_t checksum() const {
    uLong sum = 0;
    const auto add = [&](const std::string& part) {  // With the zero that ends it.
      sum = crc32_z(sum, reinterpret_cast<const Bytef*>(part.c_str()), part.size() + 1);
    };
    for (const auto& [key, value] : metadata) {
      if (key == "checksum") continue;
      add(key);
      add(value);
    }
    for (const auto& [name, stored] : tensors) {
      add(name);
      add(stored.type);
      for (const std::uint64_t size : stored.shape) add(std::to_string(size));
      add(stored.bytes);
    }
    return static_cast<std::uint32_t>(sum);
  }
};

/// The bytes of a file, with a checksum.
inline std::string serialise(Safetensors file) {
  using Json = nlohmann::json;
  // Text that is not UTF-8 is mended before the checksum covers it.
  const std::string mended =
      Json(file.metadata).dump(-1, ' ', false, Json::error_handler_t::replace);
  Json::parse(mended).get_to(file.metadata);
  file.metadata["checksum"] = std::to_string(file.checksum());
  Json header{{"__metadata__", file.metadata}};
  std::string data;
  for (const std::size_t size : {8, 4, 2, 1}) {  // So that each tensor is aligned.
    for (const auto& [name, stored] : file.tensors) {
      if (element_bytes(stored.type) != size) continue;
      header[name] = {{"dtype", stored.type},
                      {"shape", stored.shape},
                      {"data_offsets", {data.size(), data.size() + stored.bytes.size()}}};
      data += stored.bytes;
    }
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + text + data;
}

inline constexpr std::size_t max_safetensors_header = std::size_t{16} << 20;

/// nlohmann::json would cast any number, which for one out of range is undefined.
inline std::uint64_t stated_size(const nlohmann::json& number) {
  if (number.is_number_unsigned()) return number.get<std::uint64_t>();
  throw Error("has a size that is not a whole number of at least 0");
}

/// `unused` is the size of the data that no earlier tensor has taken.
inline StoredTensor read_tensor(const nlohmann::json& entry, std::string_view data,
                                std::uint64_t& unused) {
  StoredTensor stored;
  entry.at("dtype").get_to(stored.type);
  for (const auto& size : entry.at("shape").get_ref<const nlohmann::json::array_t&>()) {
    stored.shape.push_back(stated_size(size));
  }
  const std::uint64_t begin = stated_size(entry.at("data_offsets").at(0));
  const std::uint64_t end = stated_size(entry.at("data_offsets").at(1));
  if (begin > end || end > data.size()) throw Error("is cut short");
  auto expected = static_cast<double>(element_bytes(stored.type));
  for (const std::uint64_t size : stored.shape) expected *= static_cast<double>(size);
  if (expected != static_cast<double>(end - begin) || end - begin > unused) {
    throw Error("has a tensor whose bytes do not fit its shape");
  }
  unused -= end - begin;
  stored.bytes = data.substr(begin, end - begin);
  return stored;
}

/// Verifies the checksum, if there is one. Errors leave out the file's name.
inline Safetensors parse_safetensors(std::string_view bytes) try {
  std::uint64_t length = 0;
  if (bytes.size() <= sizeof length) throw Error("is cut short");
  std::memcpy(&length, bytes.data(), sizeof length);
  bytes.remove_prefix(sizeof length);
  if (bytes[0] != '{') throw Error("is not a safetensors file");
  if (length > max_safetensors_header) throw Error("has a header past the limit of 16 MB");
  if (length > bytes.size()) throw Error("is cut short");
  check_json_limits(bytes.substr(0, length));
  const auto header = nlohmann::json::parse(bytes.substr(0, length));
  bytes.remove_prefix(length);
  Safetensors file;
  std::uint64_t unused = bytes.size();
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") {
      entry.get_to(file.metadata);
    } else {
      file.tensors[name] = read_tensor(entry, bytes, unused);
    }
  }
  if (unused > 0) throw Error("has bytes that belong to no tensor");
  if (file.metadata.contains("checksum") && file.number("checksum") != file.checksum()) {
    throw Error("is damaged: its checksum fails");
  }
  return file;
} catch (const nlohmann::json::exception&) {
  throw Error("has a damaged header");
}

/// One of our uses of the container.
struct SafetensorsFormat {
  std::string_view name;
  std::uint64_t version;

  [[nodiscard]] Safetensors start() const {
    return {{{"format", std::string(name)}, {"version", std::to_string(version)}}};
  }

  [[nodiscard]] bool names(const Safetensors& file) const { return file.text("format") == name; }

  void require(const Safetensors& file) const {
    if (!names(file)) throw Error("is a safetensors file, but not a " + std::string(name));
    if (file.number("version") <= version) return;
    throw Error("has version " + file.text("version") + ", and needs a later Hornbeam");
  }
};

}  // namespace hornbeam::detail
