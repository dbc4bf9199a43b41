#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/stop.hpp"
#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/search/picture_html.hpp"
#include "hornbeam/search/search.hpp"
#include "hornbeam/search/tree_file.hpp"

#include "engines/common/io/files.hpp"
#include "engines/common/positions.hpp"
#include "engines/common/system/interrupt.hpp"
#include "engines/common/workbench.hpp"

namespace hornbeam::tools {

/// All that the shared subcommands know of a game. examples/engines/chess/adapter.hpp is one.
template <class A, class G = typename A::Game>
concept Adapter = requires(const A& adapter, const Settings& settings, const G& position,
                           const std::string& argument, const Report<G>& report) {
  /// Through `network_model` or `plain_model`.
  { adapter.load(settings) } -> std::same_as<Model<G>>;
  { adapter.raw_network(settings) } -> std::same_as<std::unique_ptr<RawNetwork>>;
  /// Names what it skips on standard error. Throws, naming the file, if nothing is usable.
  adapter.for_each_position(argument, Selection{}, PositionSink<G>{});
  { adapter.bench_positions() } -> std::same_as<std::vector<G>>;
  { adapter.picture_options() } -> std::same_as<PictureOptions<G>>;
  /// `make_search` returns a `Search` with the game's rule and values. `view` may be called while
  /// it runs. It may change the order of the moves only through the optional member
  /// `void rank(const Search&, Report<G>&) const`, which is called first.
  {
    adapter.view(adapter.make_search(position, settings), report, ViewOptions{})
  } -> std::same_as<View>;
};

/// With the settings' threads and batch.
template <class G>
RunOptions<G> run_options(const Settings& settings, const Limits& limits) {
  return {.visits = limits.visits,
          .time = limits.time,
          .threads = settings.thread_count(),
          .batch = settings.batch,
          .repeatable = settings.methods.repeatable};
}

/// The same for a search that also ends at an interrupt.
template <class G>
RunOptions<G> until_interrupt(const Settings& settings, const Limits& limits) {
  RunOptions<G> options = run_options<G>(settings, limits);
  StopSource stop;
  options.stop = stop.get_token();
  options.progress = [stop](const Report<G>& /*report*/) mutable {
    if (caught_interrupt() != 0) stop.request_stop();
  };
  return options;
}

template <Adapter A>
class WorkbenchOf final : public Workbench {
 public:
  using G = typename A::Game;

  /// Refers to the adapter, whose own flags may be set later.
  explicit WorkbenchOf(const A& adapter) : adapter_(adapter) {}

  ModelInfo load(const Settings& settings) override {
    return model_.emplace(adapter_.load(settings)).info;
  }

  std::unique_ptr<RawNetwork> raw_network(const Settings& settings) override {
    return adapter_.raw_network(settings);
  }

  std::size_t read_positions(const std::string& argument) override {
    positions_.clear();
    for (NamedPosition<G>& named : collect<G>(
             argument, [&](const auto& take) { adapter_.for_each_position(argument, {}, take); })) {
      positions_.push_back(std::move(named.position));
    }
    return positions_.size();
  }

  void for_each_position(const std::string& argument, const Selection& selection,
                         const Visit& visit) override {
    struct Enough {};
    std::optional<NamedPosition<G>> held;  // Until it is known whether another follows.
    const auto hand_on = [&](bool is_last) {
      positions_.assign(1, held->position);
      return visit(held->name, is_last);
    };
    try {
      adapter_.for_each_position(argument, selection, [&](NamedPosition<G> next) {
        if (held && !hand_on(false)) throw Enough{};
        held = std::move(next);
      });
    } catch (const Enough&) {
      return;
    }
    hand_on(true);
  }

  std::size_t use_bench_positions() override {
    positions_ = adapter_.bench_positions();
    return positions_.size();
  }

  std::vector<RawResult> evaluate_positions() override {
    std::vector<RawResult> results;
    for (Evaluation<G>& found : evaluate<G>(model_.value().evaluator, positions_)) {
      using Floats = std::array<float, sizeof(found.value) / sizeof(float)>;
      const auto value = std::bit_cast<Floats>(found.value);
      results.push_back({std::move(found.priors), {value.begin(), value.end()}});
    }
    return results;
  }

  void analyze(std::size_t position, const Settings& settings, const Limits& limits,
               const Keeping& keeping, const ViewOptions& view, const Show& progress,
               const Show& done) override {
    auto search = open_search(positions_.at(position), settings, keeping.load);
    kept_visits_ = search.root().visits();
    RunOptions<G> options = until_interrupt<G>(settings, limits);
    options.progress = [&, watch = std::move(options.progress)](const Report<G>& report) {
      watch(report);
      if (progress) show(progress, search, report, view);
    };
    const Report<G> report =
        show(done, search, search.run(model_.value().evaluator, options), view);
    if (!keeping.save.empty()) save_tree(search, to_path(keeping.save));
    if (!keeping.picture.empty()) draw(search, report, keeping);
  }

  Effort measure(std::size_t position, const Settings& settings, const Limits& limits) override {
    const AnyEvaluator<G> evaluator = model_.value().fitted_to(settings);
    auto search = adapter_.make_search(positions_.at(position), settings);
    return effort_of(search.run(evaluator, run_options<G>(settings, limits)));
  }

 private:
  auto search_with_tree(const G& position, const Settings& settings, const std::string& file) {
    auto search = adapter_.make_search(position, settings);
    if (!file.empty()) load_tree(search, to_path(file), model_.value().evaluator);
    return search;
  }

  /// A tree fits only a search that is set up as its own was, which may have been without the
  /// measured defaults. An adapter that set it up in yet another way for version 1 has the mutable
  /// switch `fits_first_trees`.
  auto open_search(const G& position, Settings settings, const std::string& file) {
    try {
      return search_with_tree(position, settings, file);
    } catch (const Error&) {
      if (file.empty()) throw;
      settings.measured_defaults = false;
      for ([[maybe_unused]] const bool is_first : {false, true}) {
        if constexpr (requires { adapter_.fits_first_trees; }) adapter_.fits_first_trees = is_first;
        try {
          load(settings);
          auto search = search_with_tree(position, settings, file);
          std::cerr << file
                    << ": the search goes on with the earlier defaults that made this tree\n";
          return search;
        } catch (const Error&) {
          continue;  // The first error is the one to tell.
        }
      }
      throw;
    }
  }

  template <class S>
  void draw(const S& search, const Report<G>& report, const Keeping& keeping) const {
    PictureOptions<G> wanted = adapter_.picture_options();
    wanted.title = keeping.title;
    wanted.nodes = keeping.drawn_nodes;
    if (!report.moves.empty()) wanted.best_line = report.moves.front().line;
    if (keeping.is_html) return write_file(to_path(keeping.picture), to_html(search, wanted));
    wanted.board = {};
    write_graph(keeping.picture, make_picture(search, wanted));
  }

  static Effort effort_of(const Report<G>& report) {
    return {report.visits,       report.elapsed,     report.counters,
            report.memory_bytes, report.stop_reason, report.moves.size()};
  }

  /// Returns the report as it was shown.
  template <class S>
  Report<G> show(const Show& receiver, const S& search, Report<G> report,
                 const ViewOptions& options) const {
    if constexpr (requires { adapter_.rank(search, report); }) adapter_.rank(search, report);
    View view = adapter_.view(search, report, options);
    for (std::size_t i = 0; i < view.moves.size(); ++i) {
      view.moves[i].visits = report.moves.at(i).visits;
      view.moves[i].prior = report.moves[i].prior;
      view.moves[i].utility = report.moves[i].utility;
      view.moves[i].policy = report.moves[i].policy;
      view.moves[i].proof = report.moves[i].proof;
    }
    Effort effort = effort_of(report);
    effort.kept_visits = kept_visits_;
    receiver(view, effort);
    return report;
  }

  const A& adapter_;
  std::optional<Model<G>> model_;
  std::vector<G> positions_;
  std::uint64_t kept_visits_ = 0;
};

}  // namespace hornbeam::tools
