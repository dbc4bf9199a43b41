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

  void add(const std::string& message) {
    if (++count <= 1000) messages.push_back(message);
  }
};

/// Where a reader hands a file's records one by one, so that they need not all be in memory.
template <class Record>
struct RecordSink {
  std::function<void(Record)> record;
  std::function<void(const std::string&)> skipped;  ///< With the file, the line and the cause.
};

}  // namespace hornbeam
