#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "hornbeam/core/returns.hpp"
#include "hornbeam/search/search.hpp"
#include "hornbeam/search/uct.hpp"

#include "python/core/findings.hpp"
#include "python/core/polling.hpp"

/// How Python wants a search made, in a form that is the same for all games.
namespace hornbeam::python {

/// The game's defaults, with what Python has set on top of them.
struct SearchChoices {
  SearchOptions options{};
  Puct puct{};
  std::optional<Uct> uct{};  ///< In place of the game's own rule.
  /// Whether the game's player searches, if it has one; see player_of.hpp.
  bool by_player = false;
  std::map<std::string, float> values{};  ///< Fields of the value model, by name.
  std::optional<Rescale> rescale{};
};

/// As `RunOptions`.
struct SearchLimits {
  std::uint64_t visits = no_limit;
  std::optional<double> seconds{};
  int threads = 1;
  std::size_t batch = 0;
  float smart_pruning = 0;
  bool stop_when_forced = true;
  bool repeatable = false;
  double progress_seconds = 0.1;
  std::function<void(const Findings&)> progress{};
  std::function<bool()> should_stop{};  ///< A `Poll` too.
};

/// A game's own rule or UCT, chosen at run time so that the search is compiled once.
template <class Rule>
struct OwnOrUct {
  Rule own{};
  std::optional<Uct> uct{};

  [[nodiscard]] auto scorer(const ParentStats& parent) const {
    return [usual = own.scorer(parent), other = uct ? std::optional(uct->scorer(parent))
                                                    : std::nullopt](const ChildStats& child) {
      return other ? (*other)(child) : usual(child);
    };
  }
};

template <class Rule>
auto& puct_of(Rule& rule) {
  if constexpr (requires { rule.puct; }) {
    return rule.puct;
  } else {
    return rule;
  }
}

/// The fields of a value model that Python may set.
using ValueFields = std::map<std::string, float*>;

template <class Values>
ValueFields usual_fields([[maybe_unused]] Values& values) {
  if constexpr (requires { requires Values::discounted_returns; }) {
    return {{"discount", &values.discount}, {"least_spread", &values.least_spread}};
  } else if constexpr (std::same_as<Values, WdlValues>) {
    MovesLeftEffect& effect = values.moves_left;
    return {{"draw_score", &values.draw_score},
            {"moves_left_slope", &effect.slope},
            {"moves_left_max_effect", &effect.max_effect},
            {"moves_left_threshold", &effect.threshold},
            {"moves_left_constant", &effect.constant},
            {"moves_left_linear", &effect.linear},
            {"moves_left_quadratic", &effect.quadratic}};
  } else {
    return {};
  }
}

inline void set_fields(const ValueFields& fields, const SearchChoices& choices) {
  for (const auto& [name, number] : choices.values) {
    if (fields.contains(name) && std::isfinite(number)) {
      *fields.at(name) = number;
      continue;
    }
    if (fields.contains(name)) throw Error(name + " must be finite");
    std::string known;
    for (const auto& [other, field] : fields) known += (known.empty() ? "" : ", ") + other;
    throw Error("this game's values have no setting `" + name + "`; they have " +
                (known.empty() ? "none" : known));
  }
}

}  // namespace hornbeam::python
