#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "hornbeam/core/threads.hpp"
#include "hornbeam/play/selfplay/claims.hpp"
#include "hornbeam/play/selfplay/options.hpp"
#include "hornbeam/play/store.hpp"

namespace hornbeam::detail {

/// Which games a run of self-play has yet to play and to write. The searching threads call
/// `await_work`, `take`, `hand_in` and `fail`; the rest is for the one thread that has the store.
class SelfplayLedger {
 public:
  /// Refers to the store and the options. A chunk is due when its games take `chunk_bytes`.
  SelfplayLedger(Store& store, const SelfplayOptions& options, std::size_t chunk_bytes)
      : store_(store), options_(options), chunk_bytes_(chunk_bytes) {
    store.refresh();
    count_stored();
    // Whoever names a run deals out its ranges, and may give a stalled worker's to another.
    if (!complete() && options.run.empty()) join_other_runs();
  }

  // Relaxed throughout: they are only reported.
  std::atomic<std::uint64_t> moves = 0;
  std::atomic<std::uint64_t> evaluations = 0;
  std::atomic<std::uint64_t> cache_hits = 0;
  std::atomic<std::uint64_t> batches = 0;

  /// For a thread with no game, as while other runs play the last ones.
  void await_work(const StopToken& stop) {
    std::unique_lock lock(mutex_);
    planned_.wait(lock, stop, [&] { return !queue_.empty(); });
  }

  /// The number of a game to play, if there is one just now.
  std::optional<std::uint64_t> take(const StopToken& stop) {
    std::unique_lock lock(mutex_);
    planned_.wait(lock, stop, [&] { return !queue_.empty() || !more_to_claim_; });
    if (queue_.empty()) return std::nullopt;
    const std::uint64_t number = queue_.front();
    queue_.pop_front();
    begun_.insert(number);
    ++taken_;
    if (runs_low()) news_.notify_one();
    return number;
  }

  void hand_in(GameRecord game) {
    const std::scoped_lock lock(mutex_);
    ++tally_.played;
    tally_.resignations += game.finish == Finish::adjudicated ? 1 : 0;
    const bool checked = game.would_resign >= 0 && game.finish == Finish::rules;
    tally_.checked_resignations += checked ? 1 : 0;
    const bool lost = (game.would_resign == 0 ? game.result : -game.result) < 0;
    tally_.false_resignations += checked && !lost ? 1 : 0;
    for (const MoveRecord& move : game.moves) {
      waiting_bytes_ += sizeof move + sizeof(PolicyCount) * move.policy.size();
    }
    waiting_bytes_ += 2 * sizeof(float) * game.by_player.values.size();
    finished_.push_back(std::move(game));
    if (is_ripe()) news_.notify_one();
  }

  void fail(const std::exception_ptr& error) {
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = error;
    news_.notify_one();
  }

  [[nodiscard]] std::exception_ptr error() {
    const std::scoped_lock lock(mutex_);
    return error_;
  }

  [[nodiscard]] bool complete() const { return stored_ >= options_.games; }

  /// Waits a little, and returns whether a chunk is due. Early chunks are small, so that a short
  /// run which is killed has not been in vain.
  bool await_chunk() {
    std::unique_lock lock(mutex_);
    if (!is_ripe() && !runs_low() && !error_) news_.wait_for(lock, std::chrono::milliseconds(100));
    const Seconds patience = std::clamp(elapsed() / 4, Seconds(1), Seconds(300));
    return is_ripe() || (!finished_.empty() && elapsed() - written_at_ > patience);
  }

  /// Writes the finished games with the rest of `chunk`, but never more than the folder lacks.
  void write(Chunk chunk) {
    std::vector<GameRecord> games = take_finished();
    written_at_ = elapsed();
    store_.refresh();
    std::ranges::sort(games, {}, &GameRecord::number);
    std::erase_if(games, [&](const auto& game) { return store_.has(options_.seed, game.number); });
    if (!options_.first_game)
      games.resize(std::min<std::uint64_t>(games.size(), lacking(store_.games())));
    for (auto next = games.begin(); next != games.end();) {
      const auto end = next + std::min<std::ptrdiff_t>(games.end() - next, options_.chunk_games);
      chunk.games.assign(std::make_move_iterator(next), std::make_move_iterator(end));
      store_.add(chunk);
      next = end;
    }
    if (claims_) claims_->note_stored();
    count_stored();
  }

  /// Lines up more games if few are left, and now and then in any case, to follow the other runs.
  void plan() {
    if (!is_plan_due()) return;
    if (!claims_) {
      line_up({});
      return;
    }
    const bool had_turn = claims_->take_turn([&](const SelfplayClaims::Others& others) {
      if (others.may_have_stored) store_.refresh();
      count_stored();
      return line_up(others);
    });
    if (!had_turn) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  [[nodiscard]] SelfplayProgress progress() {
    const std::scoped_lock lock(mutex_);
    SelfplayProgress now = tally_;
    now.games = stored_;
    now.waiting = finished_.size();
    now.moves = moves.load(relaxed);
    now.evaluations = evaluations.load(relaxed);
    now.cache_hits = cache_hits.load(relaxed);
    now.batches = batches.load(relaxed);
    now.elapsed = elapsed();
    return now;
  }

  [[nodiscard]] Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  static constexpr Seconds period{0.25};
  static constexpr std::size_t longest_queue = 1 << 14;

  void join_other_runs() {
    try {
      claims_.emplace(store_.folder(), options_.seed);
    } catch (const Error& error) {
      store_.warn(error.what() + std::string(". Other runs there may play the same games."));
    }
  }

  std::vector<GameRecord> take_finished() {
    const std::scoped_lock lock(mutex_);
    for (const GameRecord& game : finished_) begun_.erase(game.number);
    waiting_bytes_ = 0;
    return std::exchange(finished_, {});
  }

  bool is_plan_due() {
    const std::scoped_lock lock(mutex_);
    return !complete() && (runs_low() || elapsed() - period_began_ >= period);
  }

  /// Fills the queue afresh with the least numbers that nobody has, and returns all that this run
  /// has now. The queue is as long as one period takes, so that the rest is left to other runs.
  NumberSet line_up(const SelfplayClaims::Others& others) {
    const std::scoped_lock lock(mutex_);
    if (elapsed() - period_began_ >= period) {
      period_began_ = elapsed();
      taken_before_ = std::exchange(taken_, 0);
    }
    queue_length_ = std::clamp<std::size_t>(std::max(taken_, taken_before_), 1, longest_queue);
    NumberSet own;
    for (const std::uint64_t number : begun_) own.insert(number);
    const std::uint64_t wanted = std::min<std::uint64_t>(queue_length_, unclaimed(own, others));
    const NumberSet taken = all_taken(own, others);
    const std::uint64_t first = options_.first_game.value_or(0);
    const std::uint64_t end = options_.first_game ? first + options_.games : UINT64_MAX;
    queue_.clear();
    for (std::uint64_t number = next_free(first, taken); number < end && queue_.size() < wanted;
         number = next_free(number + 1, taken)) {
      queue_.push_back(number);
      own.insert(number);
    }
    more_to_claim_ = queue_.size() == queue_length_;
    planned_.notify_all();
    return own;
  }

  /// How many more games the folder needs than all runs are playing. A range has its own end.
  [[nodiscard]] std::uint64_t unclaimed(const NumberSet& own,
                                        const SelfplayClaims::Others& others) const {
    if (options_.first_game) return UINT64_MAX;
    std::uint64_t promised = stored_ + own.count_outside(store_.numbers(options_.seed));
    for (const auto& [seed, numbers] : others.by_seed) {
      promised += numbers.count_outside(store_.numbers(seed));
    }
    return lacking(promised);
  }

  [[nodiscard]] NumberSet all_taken(NumberSet own, const SelfplayClaims::Others& others) const {
    if (const auto same = others.by_seed.find(options_.seed); same != others.by_seed.end()) {
      for (const auto& [first, last] : same->second.ranges()) own.insert(first, last);
    }
    return own;
  }

  [[nodiscard]] std::uint64_t next_free(std::uint64_t number, const NumberSet& taken) const {
    const NumberSet& stored = store_.numbers(options_.seed);
    while (stored.contains(number) || taken.contains(number)) {
      number = taken.next_absent(stored.next_absent(number));
    }
    return number;
  }

  [[nodiscard]] std::uint64_t lacking(std::uint64_t stored) const {
    return options_.games - std::min(stored, options_.games);
  }

  [[nodiscard]] bool runs_low() const {
    return more_to_claim_ && queue_.size() <= queue_length_ / 2;
  }

  [[nodiscard]] bool is_ripe() const {
    if (finished_.empty()) return false;
    const bool are_last = !more_to_claim_ && queue_.empty() && finished_.size() == begun_.size();
    return are_last || finished_.size() >= options_.chunk_games || waiting_bytes_ >= chunk_bytes_;
  }

  void count_stored() {
    stored_ = options_.first_game ? 0 : store_.games();
    if (!options_.first_game || options_.games == 0) return;
    const std::uint64_t first = *options_.first_game;
    stored_ = store_.numbers(options_.seed).count_within(first, first + options_.games - 1);
  }

  Store& store_;
  const SelfplayOptions& options_;
  const std::size_t chunk_bytes_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<SelfplayClaims> claims_;
  Seconds written_at_{};
  Seconds period_began_{};
  std::uint64_t stored_ = 0;

  std::mutex mutex_;                 ///< Guards all below.
  std::condition_variable news_;     ///< For the thread that has the store.
  StoppableCondition planned_;       ///< For those that search.
  std::deque<std::uint64_t> queue_;  ///< Claimed, and not yet begun.
  std::size_t queue_length_ = 1;
  bool more_to_claim_ = true;
  std::size_t taken_ = 0;          ///< From the queue, in this period.
  std::size_t taken_before_ = 0;   ///< In the last.
  std::set<std::uint64_t> begun_;  ///< Under way or finished, and not yet written.
  std::vector<GameRecord> finished_;
  std::size_t waiting_bytes_ = 0;
  SelfplayProgress tally_;
  std::exception_ptr error_;
};

}  // namespace hornbeam::detail
