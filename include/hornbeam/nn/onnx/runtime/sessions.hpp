#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/nn/onnx/listing.hpp"
#include "hornbeam/nn/onnx/padding.hpp"
#include "hornbeam/nn/onnx/runtime/api.hpp"

namespace hornbeam::nn::detail::onnx {

/// One call of ONNX Runtime.
struct Run {
  OrtSession* session = nullptr;
  std::size_t rows = 0;  ///< With any padding.
};

/// ONNX Runtime's sessions for one model in one precision. Any number of threads may share them,
/// and each stays open as long as this object lives.
class Sessions {
 public:
  virtual ~Sessions() = default;

  /// For the first of so many rows. If it has more rows than that, the caller pads them.
  virtual Run next(std::size_t waiting, Board board) = 0;
  /// One for each session that should be ready when the model has loaded, on the largest board.
  virtual std::vector<Run> trials() = 0;
};

/// Sessions that do not mind a change of shape: one for all boards, or one for the largest board
/// and one for the rest.
class FlexibleSessions final : public Sessions {
 public:
  FlexibleSessions(std::vector<Owned<OrtSession>> sessions, std::size_t max_batch, Board largest)
      : sessions_(std::move(sessions)), max_batch_(max_batch), largest_(largest) {}

  Run next(std::size_t waiting, Board board) override {
    const auto& session = board == largest_ ? sessions_.front() : sessions_.back();
    return {session.get(), std::min(waiting, max_batch_)};
  }

  std::vector<Run> trials() override {
    std::vector<Run> runs;
    runs.reserve(sessions_.size());
    for (const auto& session : sessions_) {
      runs.push_back({session.get(), std::min<std::size_t>(2, max_batch_)});
    }
    return runs;
  }

 private:
  std::vector<Owned<OrtSession>> sessions_;
  std::size_t max_batch_;
  Board largest_;
};

/// In the CUDA provider a convolution remembers cuDNN's plan for its last shape only, and planning
/// takes far longer than running. So batches are padded to a few sizes, and each size has a session
/// for each board.
class PaddedSessions final : public Sessions {
 public:
  /// Every session holds its own copy of the weights.
  static constexpr std::size_t most_boards = 3;

  PaddedSessions(const Runtime& runtime, std::string model, Precision precision, Board largest)
      : runtime_(runtime),
        model_(std::move(model)),
        precision_(precision),
        padding_(runtime.options().batch) {
    groups_.push_back({largest});
  }

  Run next(std::size_t waiting, Board board) override {
    const std::scoped_lock lock(mutex_);
    Group& group = group_for(board);
    group.last_use = ++clock_;
    return run_in(group, padding_.next_size(waiting));
  }

  std::vector<Run> trials() override {
    const std::scoped_lock lock(mutex_);
    const auto [least, middle, most] = padding_.sizes();
    return {run_in(groups_[0], least), run_in(groups_[0], middle), run_in(groups_[0], most)};
  }

 private:
  struct Group {
    Board board{};
    std::uint64_t last_use = 0;
    std::map<std::size_t, Owned<OrtSession>> by_size{};
  };

  /// A new board takes over sessions that were never used, or else, once there are enough, those
  /// that have waited longest. They plan again, which is quicker than opening them.
  Group& group_for(Board board) {
    const auto own = std::ranges::find(groups_, board, &Group::board);
    if (own != groups_.end()) return *own;
    Group& idlest = *std::ranges::min_element(groups_, {}, &Group::last_use);
    if (idlest.last_use > 0 && groups_.size() < most_boards) {
      groups_.push_back({board});
      return groups_.back();
    }
    idlest.board = board;
    return idlest;
  }

  Run run_in(Group& group, std::size_t size) {
    if (!group.by_size.contains(size))
      group.by_size.emplace(size, runtime_.open(model_, precision_));
    return {group.by_size.at(size).get(), size};
  }

  const Runtime& runtime_;
  std::string model_;
  Precision precision_;
  Padding padding_;
  std::mutex mutex_;  // Guards the two below.
  std::deque<Group> groups_;
  std::uint64_t clock_ = 0;
};

inline bool may_convolve(std::string_view model) {
  const Listing listing = read_listing(model);
  return !listing.obstacle.empty() || std::ranges::any_of(listing.steps, [](const Step& step) {
    return step.is({"Conv", "ConvTranspose"});
  });
}

/// On the CPU provider, or on the CUDA provider alone.
inline std::unique_ptr<Sessions> open_without_tensorrt(const Runtime& runtime, std::string model,
                                                       Precision precision, Board largest) {
  if (runtime.options().provider != OnnxProvider::cpu && may_convolve(model)) {
    return std::make_unique<PaddedSessions>(runtime, std::move(model), precision, largest);
  }
  std::vector<Owned<OrtSession>> one;
  one.push_back(runtime.open(model, precision));
  return std::make_unique<FlexibleSessions>(std::move(one), runtime.options().max_batch, largest);
}

}  // namespace hornbeam::nn::detail::onnx
