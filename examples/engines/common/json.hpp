#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace hornbeam::tools {

using Json = nlohmann::ordered_json;

/// One object, within the limits of docs/reference/formats.md. Throws an `Error`.
Json parse_json_object(std::string_view text);

/// On one line. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json);

/// Writes a line to standard output and flushes it.
void print_json(const Json& json);

/// The double that prints as the float would, without the digits that widening adds.
double json_number(float number);

}  // namespace hornbeam::tools
