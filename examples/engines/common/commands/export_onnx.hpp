#pragma once

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <utility>

#include "hornbeam/core/error.hpp"

#include "engines/common/cli/program.hpp"
#include "engines/common/io/files.hpp"
#include "engines/common/settings.hpp"
#include "engines/common/system/destination.hpp"
#include "engines/common/system/interrupt.hpp"

namespace hornbeam::tools {

/// Our metadata comes last in the file.
inline bool is_exported_model(const std::filesystem::path& path) {
  const std::uint64_t size = known_size(path);
  std::string end(std::min<std::uint64_t>(size, 64), '\0');
  open_file(path).seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  return end.find("hornbeam.version") != std::string::npos;
}

/// `load()` returns the game's network, beside which an `export_onnx` must be declared.
template <class Load>
Command export_onnx_command(const Settings& settings, Load load) {
  const auto file = std::make_shared<std::string>();
  const auto run = [&settings, load, file] {
    if (settings.net == "uniform") {
      throw Error("export-onnx needs a network file. Name one with --net FILE.");
    }
    if (settings.precision == "int16") throw Error("export-onnx writes fp32 or fp16, not int16");
    check_destination(*file, settings, "is not a model that Hornbeam exported", is_exported_model);
    auto network = load();
    catch_interrupts();  // So that no temporary file is left.
    export_onnx(std::move(network), to_path(*file),
                settings.precision == "fp16" ? nn::Precision::fp16 : nn::Precision::fp32);
    std::cerr << "wrote " << *file << '\n';
    return 0;
  };
  return {"export-onnx",
          "Write the network of --net as an ONNX model",
          {required(positional(text_flag("file", "FILE", "The .onnx file to write", *file)))},
          run};
}

}  // namespace hornbeam::tools
