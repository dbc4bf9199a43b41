#pragma once

#include <optional>

#include "engines/go/gtp/gtp.hpp"
#include "engines/go/search/findings.hpp"

namespace hornbeam::go_engine {

enum class Dialect { silent, lz, kata };

/// What a `genmove` or an analysis is asked to do.
struct Request {
  go::Position position;
  Dialect dialect = Dialect::silent;
  std::optional<Seconds> interval{};
  Wanted wanted{};
  go::Scope scope{};
};

/// The arguments of `lz-analyze` and its kin.
Request parse_request(const Session& session, Words words, Dialect dialect);

/// Evaluates the request's position and readies the session's player for it.
Root open_root(Session& session, Request& request, Purpose purpose);

/// One line in the request's dialect, from a report whose best move is first.
std::string findings_line(const Session& session, const Request& request, const Root& root,
                          const Report<go::Position>& report);

/// `limits` with the lines that the request asks for while the search runs.
RunOptions<go::Position> reporting(RunOptions<go::Position> limits, const Session& session,
                                   const Request& request, const Root& root);

}  // namespace hornbeam::go_engine
