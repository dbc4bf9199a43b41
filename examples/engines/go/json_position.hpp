#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hornbeam/games/go/position.hpp"

#include "engines/common/json.hpp"

/// Reading the parts of a position from JSON, for queries and for `eval`.
namespace hornbeam::go_engine {

using tools::Json;

/// An error that knows which field it is about.
class FieldError : public Error {
 public:
  FieldError(std::string field, const std::string& cause)
      : Error(field + ": " + cause), field_(std::move(field)) {}

  [[nodiscard]] const std::string& field() const { return field_; }

 private:
  std::string field_;
};

/// Calls `read` with the field, if it is there, even as null; whatever that throws names the field.
template <class Read>
bool read_field(const Json& object, const std::string& field, Read read) {
  const auto found = object.find(field);
  if (found == object.end()) return false;
  try {
    read(*found);
  } catch (const Error& error) {
    throw FieldError(field, error.what());
  }
  return true;
}

template <class Read>
void require_field(const Json& object, const std::string& field, Read read) {
  if (!read_field(object, field, read)) throw FieldError(field, "is missing");
}

// These throw an `Error` that says what was expected and what was found.
const Json::array_t& as_list(const Json& json);
std::string as_text(const Json& json);
bool as_switch(const Json& json);
std::int64_t as_integer(const Json& json, std::int64_t least, std::int64_t most);
double as_real(const Json& json, double least, double most);
int as_side(const Json& json);
float as_komi(const Json& json);
/// Also sets the komi: that which the rules hold, or else their usual one.
void read_rules(const Json& json, go::Setup& setup);
/// A GTP vertex, or `(x,y)` from the top left.
go::Move parse_point(std::string_view text, const go::Setup& board);
go::Move as_move(const Json& json, const go::Setup& board);
/// Like `[["B", "Q16"], ["W", "pass"]]`; at most 10,000.
std::vector<go::Turn> as_turns(const Json& json, const go::Setup& board);
/// A line of `eval`.
go::Position position_of(const Json& record);

}  // namespace hornbeam::go_engine
