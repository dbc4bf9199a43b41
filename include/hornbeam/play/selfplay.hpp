#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "hornbeam/core/feeder.hpp"
#include "hornbeam/core/threads.hpp"
#include "hornbeam/play/selfplay/budget.hpp"
#include "hornbeam/play/selfplay/game.hpp"
#include "hornbeam/play/selfplay/ledger.hpp"

namespace hornbeam {

namespace detail {

/// Tells apart runs whose networks or settings differ. Threads, batches and the like are left out,
/// since they do not change a game.
inline std::uint64_t run_of(const SelfplayOptions& options, const SearchOptions& search,
                            std::uint64_t fingerprint) {
  if (!options.run.empty()) return StableHash().add_text(options.run).value();
  const Recompute recompute = search.recompute.value_or(Recompute{});
  StableHash hash;
  hash.add(options.visits, options.fast_visits, options.full_share, options.noise,
           options.noise_alpha, options.gumbel, options.temperature, options.temperature_moves,
           options.final_temperature, options.resign_threshold, options.resign_moves,
           options.playthrough, options.max_moves);
  hash.add(static_cast<int>(search.proofs), search.twofold_draws, recompute.transpositions,
           recompute.value_weighting, recompute.noise_pruning, recompute.uncertainty,
           recompute.max_weight, recompute.subtree_bias);
  if (search.value_choice) hash.add(search.value_choice->visits, search.value_choice->prior);
  return combine(hash.value(), fingerprint);
}

template <class M>
std::uint64_t with_discount(std::uint64_t fingerprint, [[maybe_unused]] const M& values) {
  if constexpr (HasReturns<M>) return combined_hash(fingerprint, values.discount);
  return fingerprint;
}

inline void check_resignation(const SelfplayOptions& options, const std::string& game,
                              ValueKind kind) {
  if (kind == ValueKind::wdl || options.resign_threshold <= -1) return;
  throw Error("resign_threshold needs a game that one of two players wins, but " + game + " has " +
              (kind == ValueKind::returns ? "returns" : "a value for each player"));
}

/// The games of one thread, which it steps in turn into shared batches.
template <Encoder E, class Rule>
class SelfplayTable {
 public:
  using G = typename E::Game;

  /// Refers to all of them.
  SelfplayTable(const E& encoder, const SelfplayOptions& options,
                const SelfplayStyle<G, Rule>& style, const SelfplayBudget& budget,
                SelfplayLedger& ledger)
      : encoder_(encoder), options_(options), style_(style), budget_(budget), ledger_(ledger) {}

  /// Afterwards no leaf is out, and the games can go on under another evaluator.
  void play(const AnyEvaluator<G>& evaluator, const StopToken& stop) {
    const auto feeder =
        make_feeder(evaluator, budget_.rows(options_.batch, evaluator.batch_size()));
    for (const auto& game : games_) game->forget_tree();
    const typename Feeder<G>::Gather gather = [&](Batch<G>& batch) { return fill(batch, stop); };
    while (!stop.stop_requested()) {
      if (games_.empty()) ledger_.await_work(stop);
      if (feeder->feed(gather) == Gathered::blocked) feeder->wait();
    }
    for (const auto& game : games_) {
      while (game->waits()) feeder->wait();
    }
  }

 private:
  using Playing = SelfplayGame<E, Rule>;

  /// A game is begun only if all others wait for a network, so an evaluator that answers on the
  /// spot plays one game after another.
  Gathered fill(Batch<G>& batch, const StopToken& stop) {
    const std::size_t before = batch.size();
    bool stepped = false;
    bool all_wait = true;
    for (std::size_t left = games_.size(); left > 0 && !batch.full(); --left) {
      turn_ = (turn_ + 1) % games_.size();
      if (games_[turn_]->waits()) continue;
      stepped = true;
      all_wait = step(batch, stop) && all_wait;
    }
    while (all_wait && !batch.full() && begin_game(stop)) {
      stepped = true;
      all_wait = step(batch, stop);
    }
    ledger_.evaluations.fetch_add(batch.size() - before, relaxed);
    ledger_.batches.fetch_add(before == 0 && !batch.empty() ? 1 : 0, relaxed);
    return stepped ? Gathered::ready : Gathered::blocked;
  }

  /// Steps the game whose turn it is. Returns false if it could go on at once.
  bool step(Batch<G>& batch, const StopToken& stop) {
    Playing& game = *games_[turn_];
    const std::size_t moves = game.moves();
    const std::uint64_t hits = game.step(batch, stop);
    if (game.moves() > moves) {
      ledger_.moves.fetch_add(game.moves() - moves, relaxed);
      ledger_.cache_hits.fetch_add(hits, relaxed);
    }
    if (!game.over()) return game.waits();
    ledger_.hand_in(game.take_record());
    games_.erase(games_.begin() + static_cast<std::ptrdiff_t>(turn_));
    turn_ = (turn_ == 0 ? games_.size() : turn_) - 1;
    return !games_.empty();
  }

  bool begin_game(const StopToken& stop) {
    if (games_.size() >= budget_.games_per_thread) return false;
    const std::optional<std::uint64_t> number = ledger_.take(stop);
    if (!number) return false;
    games_.push_back(
        std::make_unique<Playing>(encoder_, options_, style_, *number, budget_.tree_bytes));
    turn_ = games_.size() - 1;
    return true;
  }

  const E& encoder_;
  const SelfplayOptions& options_;
  const SelfplayStyle<G, Rule>& style_;
  const SelfplayBudget& budget_;
  SelfplayLedger& ledger_;
  std::vector<std::unique_ptr<Playing>> games_;
  std::size_t turn_ = 0;
};

/// The caller's thread: it starts the others, writes what they finish, and watches the network.
template <Encoder E, class Rule>
class SelfplayRun {
 public:
  using G = typename E::Game;

  SelfplayRun(const E& encoder, SelfplayNetwork<G> network, Store& store,
              const SelfplayOptions& options, const SelfplayStyle<G, Rule>& style)
      : layout_(hornbeam::layout_of(encoder)),
        network_(std::move(network)),
        options_(options),
        style_(style),
        budget_(divide_memory(options, style.search, most_moves_expected(encoder))),
        ledger_(store, options, budget_.finished_bytes) {
    tables_.reserve(budget_.threads);
    while (tables_.size() < budget_.threads) {
      tables_.emplace_back(encoder, options, style, budget_, ledger_);
    }
    const std::uint64_t useful =
        std::min<std::uint64_t>({options.threads * batch_size(), options.parallel, options.games});
    if (budget_.fitting_games < useful && !ledger_.complete()) {
      store.warn("The memory holds " + std::to_string(budget_.fitting_games) +
                 " games at once, where the threads and batches could use " +
                 std::to_string(useful) + ". More memory may be faster.");
    }
  }

  SelfplayProgress operator()() {
    try {
      while (std::optional<SelfplayNetwork<G>> newer = play_with_this_network()) {
        write();
        network_ = std::move(*newer);
      }
    } catch (...) {
      ledger_.fail(std::current_exception());
    }
    try {
      write();  // Whatever went wrong, the finished games are sound.
    } catch (...) {
      ledger_.fail(std::current_exception());
    }
    if (const std::exception_ptr error = ledger_.error()) std::rethrow_exception(error);
    return progress();
  }

 private:
  std::optional<SelfplayNetwork<G>> play_with_this_network() {
    if (ledger_.complete()) return std::nullopt;
    std::vector<JoiningThread> threads;
    threads.reserve(tables_.size());
    for (SelfplayTable<E, Rule>& table : tables_) {
      threads.emplace_back([this, &table](const StopToken& stop) {
        try {
          table.play(network_.evaluator, stop);
        } catch (...) {
          ledger_.fail(std::current_exception());
        }
      });
    }
    Seconds asked_at = ledger_.elapsed();
    while (!ledger_.complete() && !ledger_.error() && !options_.stop.stop_requested()) {
      if (ledger_.await_chunk()) write();
      ledger_.plan();
      if (options_.progress) options_.progress(progress());
      if (!style_.newer_network || ledger_.elapsed() - asked_at < Seconds(1)) continue;
      if (auto newer = style_.newer_network()) return newer;
      asked_at = ledger_.elapsed();
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t batch_size() const {
    return options_.batch > 0 ? options_.batch : network_.evaluator.batch_size();
  }

  [[nodiscard]] std::uint64_t generation() const {
    return options_.generation.value_or(network_.generation);
  }

  /// A file's name may serve for one network after another.
  [[nodiscard]] std::string network_name() const {
    return network_.name + '#' + std::to_string(network_.evaluator.fingerprint());
  }

  void write() {
    const std::uint64_t fingerprint =
        with_discount(network_.evaluator.fingerprint(), style_.values);
    const Origin origin{.generation = generation(),
                        .seed = options_.seed,
                        .network = network_name(),
                        .device = network_.device,
                        .worker = options_.worker,
                        .run = run_of(options_, style_.search, fingerprint),
                        .unique_numbers = !options_.run.empty()};
    ledger_.write({layout_.game, layout_.actions, origin});
  }

  SelfplayProgress progress() {
    SelfplayProgress now = ledger_.progress();
    now.batch_size = batch_size();
    now.generation = generation();
    return now;
  }

  Layout layout_;
  SelfplayNetwork<G> network_;
  const SelfplayOptions& options_;
  const SelfplayStyle<G, Rule>& style_;
  SelfplayBudget budget_;
  SelfplayLedger ledger_;
  std::vector<SelfplayTable<E, Rule>> tables_;
};

}  // namespace detail

/// Plays games into a store until it holds those that the options ask for, so a run that was killed
/// is simply made again. An error, such as a NaN or a full disk, is thrown with all threads joined,
/// and leaves only whole chunks.
template <class E, class Rule = Puct>
SelfplayProgress selfplay(const E& encoder,
                          std::type_identity_t<SelfplayNetwork<typename E::Game>> network,
                          Store& store, const SelfplayOptions& options,
                          const SelfplayStyle<typename E::Game, Rule>& style = {}) {
  static_assert(detail::require_planes<E>());
  static_assert(detail::require_known_rules<typename E::Game>());
  detail::check_options(options);
  detail::check_resignation(options, encoder.layout().game, value_layout_of(encoder).kind);
  if (store.game() != encoder.layout().game) {
    throw Error("a store for " + store.game() + " cannot take games of " + encoder.layout().game);
  }
  const SelfplayProgress done =
      detail::SelfplayRun<E, Rule>(encoder, std::move(network), store, options, style)();
  // One range among many leaves that to `refresh`, which does it only now and then.
  if (!options.first_game) store.save_index();
  return done;
}

}  // namespace hornbeam
