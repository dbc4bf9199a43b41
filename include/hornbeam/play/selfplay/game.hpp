#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/stop.hpp"
#include "hornbeam/play/data/game_identity.hpp"
#include "hornbeam/play/selfplay/options.hpp"
#include "hornbeam/play/selfplay/recorder.hpp"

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
      : options_(options),
        style_(style),
        tree_bytes_(tree_bytes),
        seed_(game_seed(options.seed, number)),
        random_(seed_),
        dice_(combine(seed_, 'd')),
        recorder_(encoder, style.values, number),
        search_(open(number), style.search, style.rule),
        book_moves_(moves()),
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
  std::uint64_t step(Batch<G>& batch, const StopToken& stop) {
    std::uint64_t hits = 0;
    const std::size_t before = batch.size();
    for (int turn = 0; turn < 256 && !over_ && batch.size() == before; ++turn) {
      if (stop.stop_requested()) break;  // A turn may be a slow rollout.
      if (search_.gather(batch, {.visits = visits_, .leaves = 1}) != Gathered::done) continue;
      if (search_.root().visits() < visits_ && search_.recycle()) continue;
      const Report<G> report = search_.report(1);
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

  [[nodiscard]] std::size_t moves() const { return recorder_.moves(); }
  GameRecord take_record() { return std::move(recorder_.record()); }

 private:
  static constexpr bool rule_has_policy = SearchState<G, Rule, CompactPriors>::rule_has_policy();

  using Move = typename G::Move;

  struct Expectation {
    ValueOf<G> value;
    int player;
  };

  G open(std::uint64_t number) {
    const Opening<G> opening = style_.opening ? style_.opening(number, random_) : Opening<G>{};
    G position = recorder_.start(opening.start);
    for (const Move move : opening.moves) {
      MoveList<Move> legal;
      position.legal_moves(legal);
      if (!legal.contains(move) || position.outcome()) {
        throw Error("move " + std::to_string(moves() + 1) + " of the opening of game " +
                    std::to_string(number) + " is not legal");
      }
      const MoveKind kind = chance_moves(position) ? MoveKind::outcome : MoveKind::decision;
      naming_the_move([&] { recorder_.add_unsearched(position, move, kind); });
      position.play(move);
    }
    return position;
  }

  /// Where the game breaks a promise outside the search, which names the moves itself.
  template <class Work>
  void naming_the_move(Work work) {
    try {
      work();
    } catch (const GameFault& fault) {
      throw Error("game " + std::to_string(recorder_.record().number) + ", move " +
                  std::to_string(moves() + 1) + ": " + fault.what());
    }
  }

  bool draw_full(Random& random) const {
    return options_.fast_visits == 0 || random.uniform() < options_.full_share;
  }

  [[nodiscard]] bool at_limit() const { return moves() - book_moves_ >= options_.max_moves; }

  void begin_move(const Move* last) {
    full_ = draw_full(random_);
    if (last != nullptr) go_past(*last);
    if constexpr (OptsInToChance<G>) {
      while (is_chance_event(search_.position()) && !at_limit()) naming_the_move([&] { roll(); });
    }
    if (const auto outcome = search_.position().outcome()) {
      naming_the_move([&] { recorder_.end_by_rules(*outcome); });
      over_ = true;
    } else if (at_limit()) {
      recorder_.end_unfinished();
      over_ = true;
    } else {
      prepare();
    }
  }

  /// A search that is learnt from starts afresh, or its noise would act on only part of its visits.
  void go_past(Move move) {
    if (!full_ && options_.gumbel == 0) return search_.advance(move);
    G next = search_.position();
    next.play(move);
    search_.reset(std::move(next));
  }

  /// Chance events are learnt from as often as decisions, but by a draw of their own. Going by the
  /// next search would leave out the outcomes that end the game.
  void roll() {
    const Move outcome = hornbeam::sample_outcome(search_.position(), dice_);
    recorder_.add_unsearched(search_.position(), outcome,
                             draw_full(dice_) ? MoveKind::learnt_outcome : MoveKind::outcome);
    go_past(outcome);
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
      const Gumbel given = style_.search.gumbel.value_or(Gumbel{});
      wanted.gumbel.emplace(Gumbel{.considered = options_.gumbel,
                                   .noise_scale = full_ ? 1.0f : 0.0f,
                                   .c_visit = given.c_visit,
                                   .c_scale = given.c_scale,
                                   .below_root = given.below_root,
                                   .has_illegal_moves = given.has_illegal_moves});
    } else if (full_ && visits_ > 1) {
      wanted.noise = {options_.noise, options_.noise_alpha > 0 ? options_.noise_alpha : alpha()};
    }
    search_.set_options(wanted);
    if (style_.before_search) style_.before_search(search_, expected());
  }

  [[nodiscard]] float alpha() const {
    MoveList<Move> legal;
    search_.position().legal_moves(legal);
    return 10.0f / static_cast<float>(std::max<std::size_t>(legal.size(), 1));
  }

  void move(const Report<G>& report) {
    const G& position = search_.position();
    const int player = position.to_move();
    const bool early = decisions_++ < options_.temperature_moves;
    const double temperature = early ? options_.temperature : options_.final_temperature;
    const Move move = sample_move(report, options_.gumbel > 0 ? 0 : temperature,
                                  Random(random_.next()), rule_has_policy);
    const MoveReport<G>& played = *std::ranges::find(report.moves, move, &MoveReport<G>::move);
    const std::vector<PolicyCount> policy = full_ ? policy_of(report) : std::vector<PolicyCount>();
    naming_the_move([&] { recorder_.add_searched(position, report, played, policy); });
    if (resigns(player, recorder_.record().moves.back().best.win_minus_loss)) {
      recorder_.end_by_resignation(player);
      over_ = true;
      return;
    }
    expected_ = {played.value, player};
    begin_move(&move);
  }

  [[nodiscard]] ValueOf<G> expected() const {
    if (!expected_) return {};
    return style_.values.cross(expected_->value, expected_->player, search_.position().to_move());
  }

  /// With one visit, it is the network's own policy.
  [[nodiscard]] std::vector<PolicyCount> policy_of(const Report<G>& report) const {
    const bool counted = options_.gumbel == 0 && !rule_has_policy && report.visits > 1;
    std::vector<PolicyWeight> weights;
    weights.reserve(report.moves.size());
    for (const MoveReport<G>& move : report.moves) {
      weights.push_back({recorder_.action(search_.position(), move.move),
                         counted ? static_cast<double>(move.visits) : move.policy});
    }
    return policy_counts(weights);
  }

  bool resigns(int player, float value) {
    int& turns = hopeless_turns_.at(player);
    turns = options_.resign_threshold > -1 && value < options_.resign_threshold ? turns + 1 : 0;
    if (turns < options_.resign_moves) return false;
    int& first = recorder_.record().would_resign;
    if (!may_resign_ && first < 0) first = player;
    return may_resign_;
  }

  const SelfplayOptions& options_;
  const SelfplayStyle<G, Rule>& style_;
  std::size_t tree_bytes_;
  std::uint64_t seed_;
  Random random_;
  Random dice_;
  GameRecorder<E> recorder_;
  Search<G, Rule> search_;
  std::size_t book_moves_;
  bool may_resign_;
  std::size_t decisions_ = 0;
  std::array<int, player_count<G>> hopeless_turns_{};
  std::optional<Expectation> expected_;
  std::uint64_t visits_ = 0;
  bool full_ = true;
  bool over_ = false;
};

}  // namespace hornbeam::detail
