#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/methods/sequential_halving.hpp"

namespace hornbeam::detail {

/// The state of the root's sequential halving.
struct Halving {
  // Written before the root's link is published, or while no batch is out.
  std::vector<float> noise;                ///< By rank.
  std::vector<std::uint32_t> kept_visits;  ///< By rank: those from before it began.
  std::uint64_t root_kept_visits = 0;

  /// Counts up before and after a thread shares out the root's playouts, so it is odd meanwhile.
  Atomic<std::uint32_t> turn{};
};

/// Gumbel search (Danihelka et al., 2022). It is two rules with the public hooks:
/// `SequentialHalving` at the root, and `ImprovedPolicy` below it. This keeps their state, and says
/// when each applies.
template <class S>
class GumbelSearch {
 public:
  explicit GumbelSearch(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& search) { return search.options.gumbel.has_value(); }

  /// The sampled moves do not depend on each other's results.
  void on(const hook::RootChanged<S>& /*event*/) { search_.first_wave = options().considered; }

  [[gnu::noinline]] void on(const hook::RootReady<S>& at) {
    Halving& halving = search_.halving;
    halving.noise.clear();
    halving.kept_visits.clear();
    halving.root_kept_visits = std::max<std::uint64_t>(search_.tree.root().counts().visits(), 1);
    Random random(combine(search_.seed(), 'g'));
    search_.tree.for_each_child(at.node, [&](const auto& edge, auto, auto) {
      halving.noise.push_back(noise_of(edge.move, at.moves, random));
      halving.kept_visits.push_back(edge.counts().visits());
    });
  }

  /// Acquire, paired with the release in `choose_at_root`: the snapshot has that turn's playouts.
  void on(const hook::Enter<S>& at) {
    if (at.step.depth == 0) turn_seen_ = search_.halving.turn.load(acquire);
  }

  [[gnu::noinline]] bool on(const hook::Choose<S>& at) {
    const bool at_root = at.depth == 0;
    if (at_root) {
      choose_at_root(at.selector);
    } else if (options().below_root) {
      at.selector.select_by(
          ImprovedPolicy{options().c_visit, options().c_scale, options().has_illegal_moves});
    }
    return at_root || options().below_root;
  }

  bool on(const hook::ChooseMove<S>& at) {
    at.choice.decide_by(root_rule());
    return true;
  }

 private:
  static constexpr std::uint64_t unplanned_simulations = 800;

  [[nodiscard]] const Gumbel& options() const { return *search_.options.gumbel; }

  float noise_of(typename S::Move move, std::span<const typename S::Move> moves,
                 Random& random) const {
    if (options().noise.size() == moves.size()) {
      return options().noise[std::ranges::find(moves, move) - moves.begin()];
    }
    return options().noise_scale * static_cast<float>(-std::log(-std::log(random.uniform())));
  }

  [[nodiscard]] SequentialHalving root_rule(std::uint64_t simulations = 0) const {
    return {options(), search_.halving.noise, search_.halving.kept_visits, simulations};
  }

  [[nodiscard]] std::uint64_t simulations() const {
    if (options().visits > 0) return options().visits;
    const std::uint64_t limit =
        search_.planned_visits > 0 ? search_.planned_visits : paths_.visit_limit;
    const std::uint64_t kept = search_.halving.root_kept_visits;
    return limit < max_visits && limit > kept ? limit - kept : unplanned_simulations;
  }

  /// Two threads with one snapshot of the root would both fill a phase's last places. The one that
  /// comes second does not wait, but sends no playout on.
  void choose_at_root(Selector<S>& selector) {
    auto& turn = search_.halving.turn;
    if (turn_seen_ % 2 != 0 || !turn.compare_exchange(turn_seen_, turn_seen_ + 1, relaxed)) return;
    const auto end = [](Halving* halving) { halving->turn.add(1, release); };
    const std::unique_ptr<Halving, decltype(end)> ends_turn(&search_.halving);
    selector.select_by(root_rule(simulations()));
  }

  Paths<S>& paths_;
  S& search_ = paths_.search;
  std::uint32_t turn_seen_ = 0;
};

}  // namespace hornbeam::detail
