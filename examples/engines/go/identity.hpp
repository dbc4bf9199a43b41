#pragma once

#include <string>
#include <utility>

#include "engines/common/cli/program.hpp"
#include "engines/go/log.hpp"
#include "engines/go/search/evaluators.hpp"

/// What the program says of itself. Lizzie and LizzieYzy show scores and ownership only if the name
/// begins with "KataGo", and choose their commands by the version's first two numbers.
namespace hornbeam::go_engine {

inline std::string gtp_name(const Options& options) {
  if (!options.name.empty()) return options.name;
  return options.started_as_katago ? "KataGo-compatible Hornbeam" : "Hornbeam";
}

inline std::string gtp_version(const Options& options) {
  if (!options.version.empty()) return options.version;
  if (!options.started_as_katago) return tools::version();
  return fmt::format("{}+hornbeam-{}", katago_release, tools::version());
}

/// gtp2ogs passes on the chat only of an engine whose log has the word "KataGo".
inline std::string banner() {
  return fmt::format("Hornbeam {}, with the protocols of KataGo v{}", tools::version(),
                     katago_release);
}

/// Logs what has been loaded. Throws if the options need a network that is not there.
inline void announce(const Evaluators& evaluators, Options& options) {
  // As in KataGo, one file can then serve with that network and without it.
  if (evaluators.human_network() == nullptr && !std::exchange(options.profile, "").empty())
    log_line("Warning: humanSLProfile has no effect without a human-style network");
  evaluators.check(options);
  log_line(banner());
  log_line("Evaluator: " + evaluators.description());
  if (options.human_net.empty()) return;
  if (!evaluators.human_network()->is_human_style()) {
    log_line("Warning: " + options.human_net + " is no human-style network, and knows no ranks");
  } else if (options.profile.empty()) {
    log_line("The human model is used once humanSLProfile or --imitate names whom to imitate");
  }
}

}  // namespace hornbeam::go_engine
