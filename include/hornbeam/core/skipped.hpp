#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace hornbeam {

/// The records of a file that could not be read.
struct Skipped {
  std::size_t count = 0;
  /// For each of the first thousand: the file, the line and the cause.
  std::vector<std::string> messages{};
};

namespace detail {

/// Where a reader hands a file's records one by one, so that they need not all be in memory.
template <class Record>
struct RecordSink {
  std::function<void(Record)> record;
  std::function<void(const std::string&)> skipped;  ///< With the file, the line and the cause.
};

inline void add_skipped(Skipped& skipped, const std::string& message) {
  if (++skipped.count <= 1000) skipped.messages.push_back(message);
}

}  // namespace detail
}  // namespace hornbeam
