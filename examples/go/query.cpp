#include "go/query.hpp"

#include <algorithm>
#include <set>

namespace hornbeam::go_engine {
namespace {

/// Remembers which fields were asked for, so that the others can be named.
class QueryReader {
 public:
  QueryReader(const Json& json, const Options& defaults)
      : json_(json), query_{.options = defaults} {}

  Query read() && {
    required("id", [&](const Json& id) { query_.id = as_text(id); });
    optional("overrideSettings", [&](const Json& settings) { read_overrides(settings); });
    read_position();
    read_turns();
    read_outputs();
    optional("maxVisits",
             [&](const Json& n) { query_.options.common.visits = as_integer(n, 1, INT64_MAX); });
    optional("avoidMoves", [&](const Json& list) { read_filters(list, "avoidMoves"); });
    optional("allowMoves", [&](const Json& list) { read_filters(list, "allowMoves"); });
    for (const auto& item : json_.items()) {
      if (!known_.contains(item.key())) warn(item.key(), "is not used here");
    }
    return std::move(query_);
  }

 private:
  template <class Read>
  bool optional(const std::string& field, Read read) {
    known_.insert(field);
    return read_field(json_, field, read);
  }

  template <class Read>
  void required(const std::string& field, Read read) {
    known_.insert(field);
    require_field(json_, field, read);
  }

  void warn(const std::string& field, const std::string& cause) {
    if (query_.warnings.size() < 100) query_.warnings.emplace_back(field, cause);
  }

  void read_overrides(const Json& settings) {
    if (!settings.is_object())
      throw Error("expected an object, not " + tools::quote(tools::json_text(settings)));
    for (const auto& [key, value] : settings.items()) {
      const std::optional<Parameter> parameter = find_parameter(query_.options, key);
      if (!parameter || parameter->reach == Reach::start) {
        warn("overrideSettings", tools::quote(key) + " is ignored");
        continue;
      }
      const std::string before = parameter->get();
      try {
        parameter->set(value.is_string() ? as_text(value) : tools::json_text(value));
      } catch (const Error& error) {
        throw Error(key + ": " + error.what());
      }
      if (parameter->reach != Reach::evaluator || parameter->get() == before) continue;
      warn("overrideSettings",
           tools::quote(key) + " is ignored: all queries share it, so set it at the start");
    }
  }

  void read_position() {
    go::Setup& setup = query_.setup;
    required("boardXSize", [&](const Json& side) { setup.width = as_side(side); });
    required("boardYSize", [&](const Json& side) { setup.height = as_side(side); });
    required("rules", [&](const Json& rules) { setup.rules = as_rules(rules); });
    setup.komi = go::usual_komi(setup.rules);
    optional("komi", [&](const Json& komi) { setup.komi = as_komi(komi); });
    optional("whiteHandicapBonus", [&](const Json& bonus) {
      const std::string text = bonus.is_string() ? as_text(bonus) : tools::json_text(bonus);
      setup.rules = go::with_rule(setup.rules, "whiteHandicapBonus", text);
    });
    optional("initialStones", [&](const Json& stones) {
      setup.stones = as_turns(stones, setup);
      if (go::Position(setup).handicap() > 0) setup.to_move = go::Color::white;
    });
    required("moves", [&](const Json& moves) { query_.moves = as_turns(moves, setup); });
    if (!query_.moves.empty()) setup.to_move = query_.moves.front().color;
    optional("initialPlayer",
             [&](const Json& color) { setup.to_move = go::parse_color(as_text(color)); });
    try {
      static_cast<void>(query_.position(query_.moves.size()));
    } catch (const Error& error) {
      // KaTrain looks for these two words.
      throw FieldError("moves", std::string("Illegal move: ") + error.what());
    }
  }

  void read_turns() {
    std::vector<Query::Turn>& turns = query_.turns;
    std::int64_t priority = 0;
    optional("priority", [&](const Json& n) { priority = as_integer(n, INT64_MIN, INT64_MAX); });
    const bool listed = optional("analyzeTurns", [&](const Json& list) {
      if (as_list(list).empty()) throw Error("names no turn");
      for (const Json& turn : list) {
        turns.push_back(
            {static_cast<std::size_t>(as_integer(turn, 0, std::ssize(query_.moves))), priority});
      }
    });
    if (!listed) turns.push_back({query_.moves.size(), priority});
    optional("priorities", [&](const Json& list) {
      if (as_list(list).size() != turns.size())
        throw Error("needs one entry for each of analyzeTurns");
      for (std::size_t i = 0; i < turns.size(); ++i)
        turns[i].priority = as_integer(list[i], INT64_MIN, INT64_MAX);
    });
    std::set<std::size_t> seen;
    std::erase_if(turns, [&](const Query::Turn& turn) { return !seen.insert(turn.number).second; });
  }

  void read_outputs() {
    Wanted& wanted = query_.wanted;
    for (const auto& [name, target] :
         {std::pair{"includeOwnership", &wanted.ownership},
          {"includeOwnershipStdev", &wanted.ownership_stdev},
          {"includeMovesOwnership", &wanted.moves_ownership},
          {"includeMovesOwnershipStdev", &wanted.moves_ownership_stdev},
          {"includePVVisits", &wanted.line_visits},
          {"includeNoResultValue", &wanted.no_result},
          {"includePolicy", &query_.policy}}) {
      optional(name, [flag = target](const Json& value) { *flag = as_switch(value); });
    }
    wanted.line_edge_visits = wanted.line_visits;
    optional("analysisPVLen",
             [&](const Json& n) { query_.options.line_length = as_integer(n, 0, 1000); });
    optional("reportDuringSearchEvery",
             [&](const Json& seconds) { query_.interval = Seconds(as_real(seconds, 0.001, 1e6)); });
  }

  void read_filters(const Json& list, const std::string& field) {
    bool is_deep = false;
    for (const Json& entry : as_list(list)) {
      MoveFilter& filter = query_.filters.emplace_back(MoveFilter{.allows = field == "allowMoves"});
      require_field(entry, "player",
                    [&](const Json& color) { filter.player = go::parse_color(as_text(color)); });
      require_field(entry, "untilDepth",
                    [&](const Json& n) { filter.depth = as_integer(n, 1, INT64_MAX); });
      require_field(entry, "moves", [&](const Json& moves) {
        for (const Json& move : as_list(moves)) filter.moves.push_back(as_move(move, query_.setup));
      });
      is_deep |= reaches_below_root(filter);
    }
    if (is_deep) warn(field, "applies to the first move only, whatever untilDepth says");
  }

  const Json& json_;
  Query query_;
  std::set<std::string> known_;
};

}  // namespace

go::Position Query::position(std::size_t turn) const {
  go::Position position(setup);
  for (std::size_t i = 0; i < turn; ++i) position.play_checked(moves[i], options.play);
  return position;
}

Query parse_query(const Json& json, const Options& defaults) {
  return QueryReader(json, defaults).read();
}

}  // namespace hornbeam::go_engine
