#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <new>
#include <string>
#include <string_view>
#include <system_error>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/io/gzip.hpp"
#include "hornbeam/io/input_file.hpp"
#include "hornbeam/nn/onnx/reader.hpp"
#include "hornbeam/nn/onnx/writer.hpp"

namespace hornbeam::nn::detail::onnx {

/// Not proof against forgery, but any change to one word changes it.
inline std::uint64_t hash_bytes(std::string_view bytes) {
  std::uint64_t hash = bytes.size();
  for (std::size_t at = 0; at < bytes.size(); at += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    hash = hornbeam::detail::combine(hash, word);
  }
  return hash;
}

/// The whole number from 0 to `most` under `key`, or `otherwise` if there is none.
inline std::uint64_t number_entry(const Entries& entries, const std::string& key,
                                  std::uint64_t most, std::uint64_t otherwise) {
  const auto found = entries.find(key);
  if (found == entries.end()) return otherwise;
  const std::string& text = found->second;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && end == text.data() + text.size() && number <= most) return number;
  throw Error("the ONNX model's '" + key + "' is '" + text.substr(0, 40) +
              "', not a number from 0 to " + std::to_string(most));
}

inline std::filesystem::path utf8_path(const std::string& text) {
  return std::u8string(text.begin(), text.end());
}

/// A tensor's external data. `used` is the size of the model so far.
inline std::string read_external(Entries place, const std::filesystem::path& folder,
                                 std::size_t used) {
  const std::string& location = place["location"];
  const std::filesystem::path name = utf8_path(location);
  if (name.has_root_path() || std::find(name.begin(), name.end(), "..") != name.end()) {
    throw Error("the model's weights are in '" + location + "', outside its own folder");
  }
  std::error_code missing;
  const std::uint64_t size = std::filesystem::file_size(folder / name, missing);
  if (missing) {
    throw Error("the model's weights are in '" + location + "', which is not beside it");
  }
  const std::uint64_t offset = number_entry(place, "offset", UINT64_MAX, 0);
  const std::uint64_t left = size - std::min(size, offset);
  const std::uint64_t length = number_entry(place, "length", UINT64_MAX, left);
  if (offset > size || length > left) {
    throw Error("the model's weights in '" + location + "' are truncated");
  }
  check_model_size(used + length);
  std::string bytes(length, '\0');
  std::ifstream file = hornbeam::detail::open_file(folder / name);
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(bytes.data(), std::ssize(bytes))) throw Error("reading '" + location + "' failed");
  return bytes;
}

inline bool is_external(const Field& part) {
  return part.tag == field::Graph::initializer &&
         find_field(part.content, field::Tensor::location).number != 0;
}

/// Moves weights that the model keeps in other files, as PyTorch writes them, into the model. One
/// hash then covers all that decides its outputs.
inline void inline_weights(std::string& model, const std::filesystem::path& folder) {
  const Field old = find_field(model, field::Model::graph);
  bool any = false;
  for_each_field(old.content, [&](const Field& part) { any = any || is_external(part); });
  if (!any) return;
  std::string graph;
  for_each_field(old.content, [&](const Field& part) {
    if (!is_external(part)) {
      graph += part.whole;
      return;
    }
    std::string head;
    for_each_field(part.content, [&](const Field& item) {
      if (item.tag != field::Tensor::external && item.tag != field::Tensor::location) {
        head += item.whole;
      }
    });
    const std::string data =
        read_external(read_entries(part.content, field::Tensor::external), folder, graph.size());
    head += field_header(field::Tensor::raw_data, data.size());
    graph += field_header(field::Graph::initializer, head.size() + data.size()) + head;
    graph += data;
  });
  graph.insert(0, field_header(field::Model::graph, graph.size()));
  model.replace(old.whole.data() - model.data(), old.whole.size(), graph);
  check_model_size(model.size());
}

/// The rest of `file`, which was opened from `path`, as a model in one piece.
inline std::string read_model(hornbeam::detail::ByteReader& file,
                              const std::filesystem::path& path) {
  const auto naming_file = [&](auto step) {
    try {
      step();
    } catch (const Error& error) {
      file.fail(error.what());
    } catch (const std::bad_alloc&) {
      file.fail("does not fit in memory");
    }
  };
  // Any model starts with the version of the format.
  if (file.peek(1) != "\x08") file.fail("is not an ONNX model");
  std::string model;
  naming_file([&] {
    check_model_size(file.file_size());
    model.reserve(file.file_size());
  });
  while (!file.at_end()) {
    const std::string_view part = file.peek(hornbeam::detail::ByteReader::max_peek);
    naming_file([&] {
      check_model_size(std::uint64_t{model.size()} + part.size());
      model += part;
    });
    file.skip(part.size());
  }
  naming_file([&] { inline_weights(model, path.parent_path()); });
  return model;
}

}  // namespace hornbeam::nn::detail::onnx
