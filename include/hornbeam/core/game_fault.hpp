#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "hornbeam/core/error.hpp"

namespace hornbeam::detail {

/// A game has broken a promise in some position. Whoever finds that does not know the way there, so
/// each caller that has played moves catches it, and throws it on with those in front.
class GameFault : public Error {
 public:
  /// `line` is the names of the moves, each after a space.
  explicit GameFault(std::string cause, std::string line = {})
      : Error(line.empty() ? cause : "after" + line + ": " + cause),
        cause_(std::move(cause)),
        line_(std::move(line)) {}

  [[nodiscard]] GameFault after(const std::string& earlier) const {
    return GameFault(cause_, earlier + line_);
  }
  /// The line starts at the leaf in this row of the batch that is being evaluated.
  [[nodiscard]] GameFault in_row(std::size_t row) const {
    GameFault fault = *this;
    fault.row_ = row;
    return fault;
  }

  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] std::optional<std::size_t> row() const { return row_; }

 private:
  std::string cause_;
  std::string line_;
  std::optional<std::size_t> row_;
};

/// For work on a part of a batch, whose rows are those of `origins` in the whole.
template <class Work>
void in_rows_of(std::span<const std::size_t> origins, Work work) {
  try {
    work();
  } catch (const GameFault& fault) {
    if (const auto row = fault.row(); row && *row < origins.size())
      throw fault.in_row(origins[*row]);
    throw;
  }
}

}  // namespace hornbeam::detail
