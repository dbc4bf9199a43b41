#include "engines/go/json_position.hpp"

#include <cmath>
#include <optional>

#include "engines/common/cli/words.hpp"
#include "engines/go/komi.hpp"

namespace hornbeam::go_engine {
namespace {

void expect(bool holds, const std::string& what, const Json& json) {
  if (!holds) throw Error("expected " + what + ", not " + tools::quote(tools::json_text(json)));
}

}  // namespace

const Json::array_t& as_list(const Json& json) {
  expect(json.is_array(), "a list", json);
  return json.get_ref<const Json::array_t&>();
}

std::string as_text(const Json& json) {
  expect(json.is_string(), "a string", json);
  return json.get<std::string>();
}

bool as_switch(const Json& json) {
  expect(json.is_boolean(), "true or false", json);
  return json.get<bool>();
}

std::int64_t as_integer(const Json& json, std::int64_t least, std::int64_t most) {
  expect(json.is_number(), "a whole number", json);
  // Some clients have only floating-point numbers.
  const double number = json.get<double>();
  const bool is_whole_float = json.is_number_float() && number == std::floor(number);
  return tools::parse_integer(is_whole_float ? fmt::format("{:.0f}", number) : json.dump(), least,
                              most);
}

double as_real(const Json& json, double least, double most) {
  expect(json.is_number(), "a number", json);
  return tools::parse_real(json.dump(), least, most);
}

int as_side(const Json& json) {
  return static_cast<int>(as_integer(json, go::min_size, go::max_size));
}

float as_komi(const Json& json) {
  return checked_komi(static_cast<float>(as_real(json, -400, 400)));
}

void read_rules(const Json& json, go::Setup& setup) {
  expect(json.is_string() || json.is_object(), "a name or an object", json);
  const std::string text = json.is_string() ? as_text(json) : tools::json_text(json);
  setup.rules = go::parse_rules(text);
  setup.komi = go::komi_in_rules(text).value_or(go::usual_komi(setup.rules));
}

go::Move as_move(const Json& json, const go::Setup& board) {
  return parse_point(as_text(json), board);
}

go::Move parse_point(std::string_view text, const go::Setup& board) {
  const std::size_t comma = text.find(',');
  if (!text.starts_with('(') || !text.ends_with(')') || comma == text.npos) {
    return go::parse_vertex(text, board.width, board.height);
  }
  const auto x = tools::parse_integer(text.substr(1, comma - 1), 0, board.width - 1);
  const auto y =
      tools::parse_integer(text.substr(comma + 1, text.size() - comma - 2), 0, board.height - 1);
  return go::Move::at(static_cast<int>(x), static_cast<int>(y));
}

std::vector<go::Turn> as_turns(const Json& json, const go::Setup& board) {
  if (as_list(json).size() > 10'000) throw Error("has more than the limit of 10000 entries");
  std::vector<go::Turn> turns;
  for (const Json& pair : json) {
    expect(pair.is_array() && pair.size() == 2, R"(a pair such as ["B","D4"])", pair);
    turns.push_back({go::parse_color(as_text(pair[0])), as_move(pair[1], board)});
  }
  return turns;
}

go::Position position_of(const Json& record) {
  go::Setup setup;
  std::vector<go::Turn> moves;
  std::optional<go::Color> to_move;
  require_field(record, "width", [&](const Json& side) { setup.width = as_side(side); });
  require_field(record, "height", [&](const Json& side) { setup.height = as_side(side); });
  read_field(record, "rules", [&](const Json& rules) { read_rules(rules, setup); });
  read_field(record, "komi", [&](const Json& komi) { setup.komi = as_komi(komi); });
  read_field(record, "setup", [&](const Json& stones) { setup.stones = as_turns(stones, setup); });
  read_field(record, "moves", [&](const Json& list) { moves = as_turns(list, setup); });
  read_field(record, "to_move",
             [&](const Json& color) { to_move = go::parse_color(as_text(color)); });
  setup.to_move = moves.empty() ? to_move.value_or(go::Color::black) : moves.front().color;
  go::Position position(setup);
  for (const go::Turn turn : moves) position.play_checked(turn);
  if (to_move) position.set_to_move(*to_move);
  return position;
}

}  // namespace hornbeam::go_engine
