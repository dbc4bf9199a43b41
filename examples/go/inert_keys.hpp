#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "go/parameters.hpp"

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

/// Names each such key once, on standard error.
class InertLog {
 public:
  void name(const std::string& source, const std::vector<std::string>& keys);

 private:
  std::set<std::string> named_;
};

}  // namespace hornbeam::go_engine
