#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engines/go/json_position.hpp"
#include "engines/go/search/findings.hpp"

namespace hornbeam::go_engine {

/// A query of the JSON analysis engine, checked in full.
struct Query {
  struct Turn {
    std::size_t number = 0;  ///< Of the moves that are played first.
    std::int64_t priority = 0;
  };

  std::string id{};
  Options options{};
  go::Setup setup{};
  std::vector<go::Turn> moves{};
  std::vector<Turn> turns{};
  go::MoveFilter filter{};
  Wanted wanted{.least_moves = 0, .root = true};
  std::optional<Seconds> interval{};      ///< Between interim answers.
  std::optional<Seconds> first_report{};  ///< By default, after an interval.
  std::vector<FieldError> warnings{};     ///< What was asked for and means nothing.
  std::vector<std::string> inert_keys{};

  [[nodiscard]] go::Position position(std::size_t turn) const;
};

/// Throws a `FieldError`.
Query parse_query(const Json& json, const Options& defaults);

}  // namespace hornbeam::go_engine
