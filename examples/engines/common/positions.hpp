#pragma once

#include <cstddef>
#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/skipped.hpp"

#include "engines/common/cli/words.hpp"
#include "engines/common/io/files.hpp"

/// A file's positions are handed on one by one, since each holds its game's whole history.
namespace hornbeam::tools {

template <class G>
struct NamedPosition {
  G position;
  std::string name{};
};

template <class G>
using PositionSink = std::function<void(NamedPosition<G>)>;

/// Calls `read(sink)`, and names on standard error what that skips. Throws if it skips everything.
template <class G, class Read>
void read_counting(const std::string& file, const PositionSink<G>& take, Read read) {
  std::size_t taken = 0;
  std::size_t skipped = 0;
  read(RecordSink<NamedPosition<G>>{[&](NamedPosition<G> named) {
                                      ++taken;
                                      take(std::move(named));
                                    },
                                    [&](const std::string& cause) {
                                      if (++skipped <= 1000)
                                        std::cerr << "Skipped " << cause << '\n';
                                    }});
  if (taken == 0) throw Error(file + ": holds no usable game or position");
  if (skipped > 0) std::cerr << fmt::format("{}: {} skipped, {} read\n", file, skipped, taken);
}

/// All that `for_each(sink)` gives, for a book, each taken back to so many plies at most.
template <class G, class ForEach>
std::vector<NamedPosition<G>> collect(const std::string& file, ForEach for_each,
                                      std::optional<std::size_t> plies = {}) {
  return within_memory(file, [&] {
    std::vector<NamedPosition<G>> all;
    for_each([&](NamedPosition<G> named) {
      if (all.size() == 1'000'000) throw Error(file + ": exceeds the limit of a million positions");
      while (plies && std::cmp_greater(named.position.move_count(), *plies)) named.position.undo();
      all.push_back(named);  // A copy has no spare room for the moves that were taken back.
    });
    return all;
  });
}

}  // namespace hornbeam::tools
