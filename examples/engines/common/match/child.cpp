#include "engines/common/match/child.hpp"

#include <algorithm>

#include "engines/common/cli/words.hpp"

namespace hornbeam::tools {

std::string Child::last_words() const {
  const std::string_view text = trim(process_->recent_errors());
  return std::string(text.substr(text.find_last_of('\n') + 1));
}

std::optional<Process::Wait> Child::time_to_wait(Deadline deadline) {
  using Wait = Process::Wait;
  const Wait left = std::chrono::ceil<Wait>(deadline - Deadline::clock::now());
  // If it was this process that stood still, the answer is waiting. A flood gets no more time.
  if (left <= Wait(0) && ++late_looks_ > 8) return std::nullopt;
  return std::clamp(left, Wait(0), Wait(60'000));
}

Child::Status Child::send(std::string_view text, Deadline deadline) {
  late_looks_ = 0;
  while (!text.empty()) {
    const auto wait = time_to_wait(deadline);
    if (!wait) return Status::late;
    if (!process_->write(text, *wait)) return Status::closed;
  }
  return Status::done;
}

Child::Status Child::receive(std::string& line, Deadline deadline) {
  std::size_t end = 0;
  while ((end = unread_.find('\n')) == std::string::npos && unread_.size() < 1 << 20) {
    const auto wait = time_to_wait(deadline);
    if (!wait) return Status::late;
    if (!process_->read(unread_, *wait)) return Status::closed;
  }
  line = unread_.substr(0, end);
  unread_.erase(0, line.size() + 1);
  return Status::done;
}

}  // namespace hornbeam::tools
