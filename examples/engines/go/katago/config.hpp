#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engines/common/cli/config.hpp"
#include "engines/go/options/parameters.hpp"

namespace hornbeam::go_engine {

/// Applies KataGo's settings, and names on standard error each key that has no effect or is
/// unknown. The names of our flags are taken too.
class KatagoConfig {
 public:
  explicit KatagoConfig(Options& options) : options_(options) {}

  /// The first file also brings KataGo's defaults.
  void apply_file(const tools::Config& config);
  /// `key=value,key=value`. With no value, a key goes back to its default.
  void apply_overrides(std::string_view text);

 private:
  void apply(const tools::Config& config);

  Options& options_;
  bool has_file_ = false;
};

/// Sets one parameter, and puts its name before any error.
void set_parameter(const Parameter& parameter, std::string_view text);

}  // namespace hornbeam::go_engine
