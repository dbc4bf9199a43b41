#include "engines/common/json.hpp"

#include <algorithm>
#include <iostream>

#include "hornbeam/core/error.hpp"

#include "engines/common/cli/words.hpp"
#include "engines/common/io/text.hpp"

namespace hornbeam::tools {
namespace {

/// The parser's own words, without its codes and its copy of the input.
std::string cause_of(const Json::parse_error& error, std::string_view text) {
  if (error.byte > text.size()) return "it ends too early. Write each object on a single line.";
  const std::string_view words = error.what();
  const std::string_view cause = words.substr(std::min(words.find(" - "), words.size() - 3) + 3);
  return std::string(cause.substr(0, cause.find("; last read")));
}

}  // namespace

Json parse_json_object(std::string_view text) {
  if (text.size() > std::size_t{16} << 20)
    throw Error("the JSON is longer than the limit of 16 MB");
  // An object that keeps its order is searched for each field that is added.
  check_json_limits(text, 1000);
  try {
    Json json = Json::parse(text);
    if (json.is_object()) return json;
  } catch (const Json::parse_error& error) {
    throw Error("not valid JSON at byte " + std::to_string(error.byte) + " of " + quote(text) +
                ": " + cause_of(error, text));
  } catch (const Json::out_of_range&) {
    throw Error("a number is too large in " + quote(text));
  }
  throw Error("expected a JSON object, not " + quote(text));
}

std::string json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void print_json(const Json& json) { std::cout << json_text(json) << '\n' << std::flush; }

double json_number(float number) {
  return parse_number<double>(number_text(number)).value_or(number);
}

}  // namespace hornbeam::tools
