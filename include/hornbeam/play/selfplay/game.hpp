#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "hornbeam/play/data/game_identity.hpp"
#include "hornbeam/play/data/record.hpp"
#include "hornbeam/play/selfplay/options.hpp"

namespace hornbeam::detail {

/// One game of self-play. It has one leaf out at a time, so its searches are as strong as without
/// batches, and do not depend on the other games.
template <Encoder E, class Rule>
class SelfplayGame {
 public:
  using G = typename E::Game;

  /// Refers to the first three arguments.
  SelfplayGame(const E& encoder, const SelfplayOptions& options,
               const SelfplayStyle<G, Rule>& style, std::uint64_t number, std::size_t tree_bytes)
      : encoder_(encoder),
        options_(options),
        style_(style),
        tree_bytes_(tree_bytes),
        seed_(game_seed(options.seed, number)),
        random_(seed_),
        record_{.number = number},
        search_(open(), style.search, style.rule),
        book_moves_(record_.moves.size()),
        may_resign_(random_.uniform() >= options.playthrough) {
    SearchAccess::core(search_).tree.arena().expect_at_most(tree_bytes);
    search_.set_values(style.values);
    begin_move(nullptr);
  }

  [[nodiscard]] bool over() const { return over_; }
  /// Whether its leaf has yet to come back.
  [[nodiscard]] bool waits() const { return !search_.idle(); }

  /// Goes on until it has put a leaf into the batch, or for a short while. Returns the cache hits
  /// of the searches that ended meanwhile.
  std::uint64_t step(Batch<G>& batch) {
    std::uint64_t hits = 0;
    const std::size_t before = batch.size();
    for (int turn = 0; turn < 256 && !over_ && batch.size() == before; ++turn) {
      if (search_.gather(batch, {.visits = visits_, .leaves = 1}) != Gathered::done) continue;
      if (search_.root().visits() < visits_ && search_.recycle()) continue;
      const Report<G> report = search_.report();
      hits += report.counters.cache_hits;
      move(report);
    }
    return hits;
  }

  /// The search of this move starts again, since another network is to make it.
  void forget_tree() {
    if (over_) return;
    search_.reset(search_.position());
    prepare();
  }

  [[nodiscard]] std::size_t moves() const { return record_.moves.size(); }
  GameRecord take_record() { return std::move(record_); }

 private:
  static constexpr bool rule_has_policy = SearchState<G, Rule, CompactPriors>::rule_has_policy();

  using Move = typename G::Move;

  [[nodiscard]] int action(const G& position, Move move) const {
    return action_of(encoder_, position, move, actions_);
  }

  G open() {
    const Opening<G> opening =
        style_.opening ? style_.opening(record_.number, random_) : Opening<G>{};
    record_.start = opening.start;
    G position = start_of(encoder_, opening.start);
    actions_ = layout_of(encoder_, position).actions;
    for (const Move move : opening.moves) {
      MoveList<Move> legal;
      position.legal_moves(legal);
      if (!legal.contains(move) || position.outcome()) {
        throw Error("move " + std::to_string(moves() + 1) + " of the opening of game " +
                    std::to_string(record_.number) + " is not legal");
      }
      record_.moves.push_back({.action = action(position, move)});
      position.play(move);
    }
    return position;
  }

  /// A search that is learnt from starts afresh, or its noise would act on only part of its visits.
  void begin_move(const Move* last) {
    full_ = options_.fast_visits == 0 || random_.uniform() < options_.full_share;
    if (last != nullptr && !full_ && options_.gumbel == 0) {
      search_.advance(*last);
    } else if (last != nullptr) {
      G next = search_.position();
      next.play(*last);
      search_.reset(std::move(next));
    }
    if (const auto outcome = search_.position().outcome()) {
      const float value =
          estimate_of(encoder_, style_.values.of_outcome(*outcome, 0)).win_minus_loss;
      return finish(Finish::rules, value + 0);  // Not -0.
    }
    if (moves() - book_moves_ >= options_.max_moves) return finish(Finish::unfinished, 0);
    prepare();
  }

  void prepare() {
    visits_ = full_ ? options_.visits : options_.fast_visits;
    SearchOptions wanted = style_.search;
    wanted.seed = seed_;
    wanted.memory_bytes = tree_bytes_;
    wanted.kept_moves = 0;
    wanted.noise = {};
    wanted.gumbel.reset();
    if (options_.gumbel > 0) {
      wanted.gumbel.emplace(
          Gumbel{.considered = options_.gumbel, .noise_scale = full_ ? 1.0f : 0.0f});
    } else if (full_ && visits_ > 1) {
      wanted.noise = {options_.noise, options_.noise_alpha > 0 ? options_.noise_alpha : alpha()};
    }
    search_.set_options(wanted);
    if (style_.before_search) style_.before_search(search_, expected_);
  }

  [[nodiscard]] float alpha() const {
    MoveList<Move> legal;
    search_.position().legal_moves(legal);
    return 10.0f / static_cast<float>(std::max<std::size_t>(legal.size(), 1));
  }

  void move(const Report<G>& report) {
    const G& position = search_.position();
    const int player = position.to_move();
    const bool early = moves() - book_moves_ < options_.temperature_moves;
    const double temperature = early ? options_.temperature : options_.final_temperature;
    const Move move = sample_move(report, options_.gumbel > 0 ? 0 : temperature,
                                  Random(random_.next()), rule_has_policy);
    const MoveReport<G>& played = *std::ranges::find(report.moves, move, &MoveReport<G>::move);
    record_.moves.push_back({action(position, move), static_cast<std::uint32_t>(report.visits),
                             estimate_of(encoder_, report.value),
                             estimate_of(encoder_, report.moves.front().value),
                             estimate_of(encoder_, played.value),
                             full_ ? policy_of(report) : std::vector<PolicyCount>()});
    if (resigns(player, record_.moves.back().best.win_minus_loss)) {
      return finish(Finish::adjudicated, player == 0 ? -1 : 1);
    }
    expected_ = style_.values.cross(played.value, player, 1 - player);
    begin_move(&move);
  }

  /// With one visit, it is the network's own policy.
  [[nodiscard]] std::vector<PolicyCount> policy_of(const Report<G>& report) const {
    const bool counted = options_.gumbel == 0 && !rule_has_policy && report.visits > 1;
    std::vector<PolicyWeight> weights;
    weights.reserve(report.moves.size());
    for (const MoveReport<G>& move : report.moves) {
      weights.push_back({action(search_.position(), move.move),
                         counted ? static_cast<double>(move.visits) : move.policy});
    }
    return policy_counts(weights);
  }

  bool resigns(int player, float value) {
    int& turns = hopeless_turns_.at(player);
    turns = options_.resign_threshold > -1 && value < options_.resign_threshold ? turns + 1 : 0;
    if (turns < options_.resign_moves) return false;
    if (!may_resign_ && record_.would_resign < 0) record_.would_resign = player;
    return may_resign_;
  }

  void finish(Finish how, float result) {
    record_.finish = how;
    record_.result = result;
    over_ = true;
  }

  const E& encoder_;
  const SelfplayOptions& options_;
  const SelfplayStyle<G, Rule>& style_;
  std::size_t tree_bytes_;
  std::uint64_t seed_;
  Random random_;
  GameRecord record_;
  int actions_ = 0;
  Search<G, Rule> search_;
  std::size_t book_moves_;
  bool may_resign_;
  std::array<int, 2> hopeless_turns_{};
  ValueOf<G> expected_{};
  std::uint64_t visits_ = 0;
  bool full_ = true;
  bool over_ = false;
};

}  // namespace hornbeam::detail
