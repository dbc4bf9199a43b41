#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/play/selfplay.hpp"
#include "hornbeam/play/store.hpp"

#include "engines/common/cli/program.hpp"
#include "engines/common/io/files.hpp"
#include "engines/common/model.hpp"

namespace hornbeam::tools {

/// What the flags of `selfplay` ask for.
struct SelfplayPlan {
  Settings settings{};
  SelfplayOptions options{};
  std::string book{};
  std::optional<std::size_t> opening_plies{};
  /// Of the chunks, if it is not the network's own.
  std::optional<std::uint64_t> generation{};
  std::uint64_t newest_generation = 0;  ///< In the folder.
  std::function<void(const std::string&)> warn{};
};

/// `play` may open the store once its book and its network have been found sound.
using OpenStore = std::function<Store&()>;
using PlaySelf = std::function<SelfplayProgress(SelfplayPlan&, const OpenStore&)>;

Command selfplay_command(const Settings& settings, const std::string& game,
                         const std::vector<Flag>& own_flags, PlaySelf play);

/// Loads `--net`, and again whenever that file is replaced.
template <class G>
class NetworkWatch {
 public:
  /// Refers to the plan. `load` is given the plan's settings, whose cache fits in `--memory`.
  NetworkWatch(const SelfplayPlan& plan, std::function<Model<G>(const Settings&)> load)
      : plan_(plan), load_(std::move(load)), stamp_(stamp()), model_(load_(plan.settings)) {}

  /// Games of a network without a generation count as the newest that the folder has.
  SelfplayNetwork<G> first() {
    const std::uint64_t own = model_.info.generation;
    generation_ = plan_.generation.value_or(own > 0 ? own : plan_.newest_generation);
    return network();
  }

  std::optional<SelfplayNetwork<G>> newer() {
    if (!is_file() || std::exchange(stamp_, stamp()) == stamp_) return std::nullopt;
    try {
      Model<G> model = load_(plan_.settings);
      if (model.evaluator.fingerprint() == model_.evaluator.fingerprint()) return std::nullopt;
      model_ = std::move(model);
    } catch (const Error& error) {  // It may be in the middle of being copied.
      plan_.warn(error.what() + std::string(" (the earlier network plays on)"));
      return std::nullopt;
    }
    generation_ = std::max(model_.info.generation, generation_ + 1);
    plan_.warn("New network: " + model_.info.text() + ", generation " +
               std::to_string(generation_));
    return network();
  }

 private:
  [[nodiscard]] bool is_file() const {
    return !plan_.settings.net.empty() && plan_.settings.net != "uniform";
  }
  [[nodiscard]] FileStamp stamp() const { return FileStamp::of(to_path(plan_.settings.net)); }
  [[nodiscard]] SelfplayNetwork<G> network() const {
    const ModelInfo& info = model_.info;
    return {model_.evaluator, without_folders(info.name),
            info.backend.empty() ? "cpu" : info.backend, generation_};
  }

  const SelfplayPlan& plan_;
  std::function<Model<G>(const Settings&)> load_;
  FileStamp stamp_;
  Model<G> model_;
  std::uint64_t generation_ = 0;
};

}  // namespace hornbeam::tools
