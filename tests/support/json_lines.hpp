#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/reference.hpp"

/// The records of a JSON Lines file; at least one.
inline std::vector<nlohmann::json> json_lines(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::vector<nlohmann::json> records;
  for (std::string line; std::getline(file, line);) records.push_back(nlohmann::json::parse(line));
  REQUIRE_FALSE(records.empty());
  return records;
}

/// The same for a file of the reference material.
inline std::vector<nlohmann::json> reference_lines(const std::string& name) {
  return json_lines(reference_file(name));
}
