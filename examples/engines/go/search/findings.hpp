#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engines/common/json.hpp"
#include "engines/go/search/root.hpp"

/// What a search found, in the words of KataGo's and Leela Zero's analysis protocols.
namespace hornbeam::go_engine {

using Search = go::Player::Search;
using Node = NodeView<go::Position>;
using tools::Json;

/// Which of the optional parts a client asks for.
struct Wanted {
  std::size_t least_moves = 1;  ///< Moves with no visit fill the list up to this.
  std::size_t most_moves = SIZE_MAX;
  bool ownership = false;
  bool ownership_stdev = false;
  bool moves_ownership = false;
  bool moves_ownership_stdev = false;
  bool line_visits = false;
  bool line_edge_visits = false;
  bool no_result = false;
  bool root = false;
  bool policy = false;

  [[nodiscard]] bool needs_payload() const {
    return ownership || ownership_stdev || moves_ownership || moves_ownership_stdev;
  }
};

/// Empty unless the move has a visit.
std::optional<Node> child_of(const std::optional<Node>& node, go::Move move);

/// Whose view the numbers take when `to_move` is to move.
go::Color viewer_of(Perspective perspective, go::Color to_move);

/// Readies a report of `search` to be shown: without weightless visits, and with the best first.
void rank(Report<go::Position>& report, const Search& search, const Root& root,
          const Options& options);

/// The parts of an answer of the JSON engine that are wanted, from a report whose best move is
/// first. The search may be running.
Json findings(const Search& search, const Report<go::Position>& report, const Root& root,
              const Wanted& wanted, const Options& options);

/// One line of `kata-analyze` or `lz-analyze`.
std::string kata_line(const Json& findings);
std::string lz_line(const Json& findings);

/// Six decimals each.
Json rounded(const std::vector<float>& numbers);

}  // namespace hornbeam::go_engine
