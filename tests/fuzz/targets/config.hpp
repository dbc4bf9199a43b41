#pragma once

#include "engines/chess/options/option.hpp"
#include "engines/chess/options/options.hpp"
#include "engines/go/katago/config.hpp"
#include "fuzz/target.hpp"

/// Our configuration files and KataGo's, and its `-override-config`. The first byte chooses.
namespace fuzz::config {

inline void run(std::string_view bytes) {
  if (bytes.empty()) return;
  const char reader = bytes[0];
  bytes.remove_prefix(1);
  chess_engine::Options chess;
  go_engine::Options go;
  if (reader == 'c') apply_config(tools::parse_config(bytes, "file"), all_flags(chess));
  if (reader == 'g') apply_config(tools::parse_config(bytes, "file"), flags(go));
  if (reader == 'k') go_engine::KatagoConfig(go).apply_file(tools::parse_config(bytes, "file"));
  if (reader == 'o') go_engine::KatagoConfig(go).apply_overrides(bytes);
}

inline Seeds seeds() {
  Seeds all{
      "c" + std::string(tools::config_header) +
          "\r\nnet = \"a #b\" # note\ndevices = 0,1\ncpuct = 2\n",
      "k@include 'a b.cfg' # note\nlogDir = logs\nmaxVisit = 3",
      "c--threads 2\n-w=net\nno-two-fold-draws\n--verbose-move-stats # note",
      "gkomi = 6.5\nrules = aga\nponder = on\nbackend = cpu\nthreads = 2",
      "krules = japanese\nkoRule = SIMPLE\nhumanSLProfile = rank_5k\nnnCacheSizePowerOfTwo = 20",
      "ohumanSLProfile=proyear_1990,rules={\"ko\":\"SIMPLE\",\"tax\":\"ALL\"},maxTime=1e20"};
  go_engine::Options options;
  std::string all_values = "k";
  for (const go_engine::Parameter& parameter : parameters(options)) {
    if (parameter.reach == go_engine::Reach::start || parameter.text().empty()) continue;
    all_values += std::string(parameter.name) + " = " + parameter.text() + '\n';
  }
  all.push_back(all_values);
  return all;
}

}  // namespace fuzz::config
