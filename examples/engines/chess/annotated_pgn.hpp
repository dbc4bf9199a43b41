#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "engines/common/review/findings.hpp"

namespace hornbeam::chess_engine {

/// A file of PGN, and the reviews of some of its games in the forms that lichess reads.
class AnnotatedPgn {
 public:
  explicit AnnotatedPgn(std::string text);
  ~AnnotatedPgn();

  /// Without the reviews.
  [[nodiscard]] const std::string& source() const;
  /// Games go by the order of these calls, which is that of the file.
  void add_game(const std::vector<std::size_t>& offsets);

  [[nodiscard]] std::vector<std::vector<std::string>> comments() const;
  /// In the order of the file. An empty review only removes an earlier one.
  void annotate(std::size_t game, const tools::GameReview& review);
  [[nodiscard]] std::string text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hornbeam::chess_engine
