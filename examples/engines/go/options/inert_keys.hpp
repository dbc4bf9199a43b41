#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engines/go/options/parameters.hpp"

/// KataGo's keys that are accepted and have no effect here.
namespace hornbeam::go_engine {

/// Those of the search. They keep their values, because clients read back what they have set.
Parameters inert_parameters(Options& options);

/// Those of the start, by how their names begin.
struct InertFamily {
  std::string_view beginnings;  ///< Between spaces.
  std::string_view reason;
};

std::span<const InertFamily> inert_families();
bool is_of_inert_family(std::string_view key);

/// On standard error, those that these options and their copies have not named before.
void name_inert(const Options& options, const std::string& source,
                const std::vector<std::string>& keys);

}  // namespace hornbeam::go_engine
