#pragma once

#include <string>
#include <vector>

#include "engines/common/cli/flag.hpp"

namespace hornbeam::go_engine {

struct KatagoArguments {
  std::vector<std::string> ours{};
  bool are_katagos = false;  ///< Whether whoever starts us takes us for KataGo.
};

/// Rewrites KataGo's command line, such as `gtp -model M -config C`, as ours. Where it names no
/// model or configuration, KataGo's default files are taken if they exist.
KatagoArguments from_katago_arguments(const std::vector<std::string>& arguments);

/// So that a mistyped one gets a suggestion.
void add_katago_spellings(std::vector<tools::Flag>& flags);

}  // namespace hornbeam::go_engine
