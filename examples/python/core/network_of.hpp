#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "python/core/game_spec.hpp"

namespace hornbeam::python {

template <class G>
class NetworkOf final : public AnyNetwork {
 public:
  explicit NetworkOf(const Loaded<G>& loaded)
      : evaluator(loaded.model.evaluator), make_(loaded.for_play) {}

  AnyEvaluator<G> evaluator;
  AnyEvaluator<G> for_self_play = evaluator;

  /// Made on first use, since it has a cache, and on a GPU threads, of its own.
  [[nodiscard]] const AnyEvaluator<G>& for_play() const {
    const std::scoped_lock lock(mutex_);
    if (!for_play_) for_play_ = make_ ? make_() : evaluator;
    return *for_play_;
  }

 private:
  std::function<AnyEvaluator<G>()> make_;
  mutable std::mutex mutex_;
  mutable std::optional<AnyEvaluator<G>> for_play_;
};

}  // namespace hornbeam::python
