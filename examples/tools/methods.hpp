#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hornbeam/search/options.hpp"

#include "tools/flag.hpp"

namespace hornbeam::tools {

/// The methods of search that any game can use. Each engine has its own defaults.
struct Methods {
  std::string proofs = "none";
  std::uint32_t gumbel = 0;  ///< The root moves that it considers; 0 for PUCT.
  float gumbel_noise = 0;
  Recompute recompute{};
  float variance_scaling = 0;
  std::size_t kept_moves = 8;
  bool repeatable = false;

  static Methods of(const SearchOptions& options) {
    return {.proofs = proof_names()[static_cast<std::size_t>(options.proofs)],
            .kept_moves = options.kept_moves};
  }

  void apply_to(SearchOptions& options) const {
    options.proofs = static_cast<Proofs>(parse_choice(proofs, proof_names()));
    options.kept_moves = kept_moves;
    if (gumbel > 0) options.gumbel = Gumbel{.considered = gumbel, .noise_scale = gumbel_noise};
    if (recompute != Recompute{} || variance_scaling > 0) options.recompute = recompute;
  }

  static std::vector<std::string> proof_names() { return {"none", "any", "shortest"}; }
};

inline std::vector<Flag> method_flags(Methods& methods) {
  Recompute& recompute = methods.recompute;
  return {
      choice_flag("proofs", "Back up won, drawn and lost games as certain", methods.proofs,
                  Methods::proof_names()),
      integer_flag("gumbel", "N", "Gumbel search among N root moves (default 0: PUCT)",
                   methods.gumbel, 0, 1000),
      real_flag("gumbel-noise", "X", "1 samples those moves from the policy (default: 0)",
                methods.gumbel_noise, 0, 100),
      switch_flag("transpositions", "Share the search between equal positions",
                  recompute.transpositions),
      real_flag("value-weighting", "X", "Bad moves count less in a position's value",
                recompute.value_weighting, 0, 4),
      real_flag("noise-pruning", "X", "Likewise bad moves with undue visits",
                recompute.noise_pruning, 0, 100),
      real_flag("uncertainty", "X", "The error at which an evaluation weighs about 1",
                recompute.uncertainty, 0, 100),
      real_flag("subtree-bias", "X", "Correct evaluations by the errors after like moves",
                recompute.subtree_bias, 0, 1),
      real_flag("variance-scaling", "X", "Explore more where values disagree",
                methods.variance_scaling, 0, 1),
      integer_flag("kept-moves", "N", "Moves that can be taken back with the tree (default: 8)",
                   methods.kept_moves, 0, 10'000),
      switch_flag("repeatable", "The same result at any number of threads", methods.repeatable),
  };
}

}  // namespace hornbeam::tools
