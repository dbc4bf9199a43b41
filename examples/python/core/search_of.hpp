#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/stop.hpp"

#include "python/core/describe.hpp"
#include "python/core/network_of.hpp"
#include "python/core/position_of.hpp"

namespace hornbeam::python {

/// A plain search. Where the game's player searches instead, that only checks what Python asks for.
template <class Spec>
class SearchOf final : public AnySearch {
 public:
  using G = typename Spec::G;
  using Move = typename G::Move;

  /// The spec is that of `owner`.
  SearchOf(std::shared_ptr<const AnyGame> owner, const Spec& spec, const PositionOf<Spec>& position,
           const SearchChoices& choices)
      : spec_(spec),
        choices_(choices),
        root_(position),
        plain_(spec.search(root_.position, for_plain(choices))) {
    game = std::move(owner);
  }

  Findings run(const AnyNetwork& network, const SearchLimits& limits) override {
    const auto& given = own<NetworkOf<G>>(network, *game);
    RunOptions<G> options{.visits = limits.visits,
                          .threads = limits.threads,
                          .batch = limits.batch,
                          .smart_pruning = limits.smart_pruning,
                          .repeatable = limits.repeatable,
                          .stop_when_forced = limits.stop_when_forced};
    if (limits.seconds) options.time = Seconds(*limits.seconds);
    StopSource stop;
    options.stop = stop.get_token();
    options.progress_interval = Seconds(std::min(limits.progress_seconds, 0.1));
    Seconds told{};
    options.progress = [&](const Report<G>& report) {
      if (limits.should_stop()) stop.request_stop();
      if (!limits.progress || (report.elapsed - told).count() < limits.progress_seconds) return;
      told = report.elapsed;
      limits.progress(describe(spec_, plain_.position(), report));
    };
    const Report<G> report = is_players_turn()
                                 ? analyze(player_with(given), options)
                                 : prepared_for(given.serial).run(given.evaluator, options);
    return describe(spec_, plain_.position(), report);
  }

  Findings report() override {
    return describe(spec_, plain_.position(),
                    has_players_tree() ? players_report() : tree_.report());
  }
  AnyMove sample_move(double temperature) override {
    return spec_.name(plain_.position(), tree().sample_move(temperature));
  }
  [[nodiscard]] const AnyPosition& position() const override { return root_; }

  /// A change of the root in two steps, of which the first asks the game all that it can refuse.
  /// So a batch changes all of its searches or none.
  struct NextRoot {
    PositionOf<Spec> position;
    std::optional<G> fresh{};  ///< For a reset. Otherwise the position's last move is played.
  };

  [[nodiscard]] NextRoot after(const AnyMove& given) const {
    const Move move = spec_.legal_move(plain_.position(), given);
    if constexpr (Spec::at_run_time) G(plain_.position()).play(move);  // Its state is then kept.
    NextRoot next{root_};
    next.position.play_legal(move);
    return next;
  }

  [[nodiscard]] NextRoot at(const AnyPosition& position) const {
    const auto& given = own<PositionOf<Spec>>(position, *game);
    return {given, Spec::as_root(given.position, choices_.options)};
  }

  void go_to(NextRoot next) {
    next.fresh ? plain_.reset(std::move(*next.fresh))
               : plain_.advance(next.position.opening.moves.back());
    earlier_.push_back(std::exchange(root_, std::move(next.position)));
    while (earlier_.size() > (next.fresh ? 0 : choices_.options.kept_moves)) earlier_.pop_front();
    if (next.fresh) player_.reset();
    root_changed();
  }

  void advance(const AnyMove& move) override { go_to(after(move)); }
  void reset(const AnyPosition& position) override { go_to(at(position)); }

  bool take_back() override {
    if (earlier_.empty() || !plain_.take_back()) return false;
    root_ = std::move(earlier_.back());
    earlier_.pop_back();
    root_changed();
    return true;
  }

  void restrict_root(const std::vector<AnyMove>& moves) override {
    std::vector<Move> allowed;
    allowed.reserve(moves.size());
    for (const AnyMove& move : moves) allowed.push_back(spec_.legal_move(plain_.position(), move));
    plain_.restrict_root(allowed);
    allowed_ = std::move(allowed);
    players_report_.reset();
    prepared_ = false;
  }

  void set_root_priors(const std::vector<float>& priors) override {
    if (choices_.by_player)
      throw Error(
          "the engine's search sets the root's priors itself. Use SearchOptions(engine=False).");
    plain_.set_root_priors(priors);
    priors_ = priors;
  }

  void set_choices(const SearchChoices& choices) override {
    // Made first, so that whatever is unfit is refused before anything changes.
    const auto trial = spec_.search(plain_.position(), choices);
    plain_.set_options(for_plain(choices).options);
    plain_.set_rule(spec_.rule(choices));
    if (choices.values != choices_.values || choices.rescale != choices_.rescale)
      plain_.set_values(trial.values());
    choices_ = choices;
    prepared_ = false;
    player_.reset();
  }

  NodeFinding root() override {
    const Report<G> now = tree().report();
    const int player = root_.to_move();
    return {.visits = now.visits,
            .prior = 1,
            .utility = now.utility,
            .to_move = player,
            .game_over = root_.position.outcome().has_value(),
            .chance = now.chance,
            .value = estimate_for(spec_.encoder, now.value, player),
            .values = spec_.numbers(now.value, player),
            .rewards = spec_.numbers({}, player)};
  }

  std::vector<NodeFinding> children(const NodePath& path) override {
    return describe_children(spec_, plain_.position(), tree(), path);
  }

  Picture picture(const std::string& title, std::size_t nodes) override {
    PictureOptions<G> options = spec_.drawing;
    options.title = title;
    options.nodes = nodes;
    if (!options.label) options.label = std::bind_front(&Spec::text, &spec_);
    if (!options.board && spec_.picture) {
      options.board = [this](const G& position, std::optional<Move> /*last*/) {
        return PictureBoard{.text = spec_.picture(position)};
      };
    }
    return tree().picture(options);
  }

  void save(const std::filesystem::path& path) override { tree().save(path); }

  void load(const std::filesystem::path& path, const AnyNetwork& network) override {
    const auto& given = own<NetworkOf<G>>(network, *game);
    if (is_players_turn()) {
      // A player settles its values only when it has seen the root.
      std::unique_ptr<AnyPlayer<G>> fresh = make_player(given);
      fresh->analyze(root_.position, {.visits = 1}, allowed_);
      fresh->tree().load(path, given.for_play());
      take(std::move(fresh), given);
    } else {
      prepare();
      tree_.load(path, given.evaluator);
      network_ = given.serial;
    }
    ++roots;
  }

  /// The plain search, whose tree this network is about to grow.
  typename Spec::PlainSearch& prepared_for(std::uint64_t serial) {
    network_ = serial;
    prepare();
    return plain_;
  }
  [[nodiscard]] std::uint64_t network() const { return network_; }
  typename Spec::PlainSearch& plain() { return plain_; }

  /// Keeps the root, and what Python has said of it.
  void discard_tree() {
    if (plain_.root().visits() == 0) return;
    plain_.reset(plain_.position());
    plain_.restrict_root(allowed_);
    plain_.set_root_priors(priors_);
    prepared_ = false;
    earlier_.clear();
  }

 private:
  /// A player looks past a draw by rule below its root, but a game that is over has no moves.
  static SearchChoices for_plain(SearchChoices choices) {
    if (choices.by_player) choices.options.play_on = false;
    return choices;
  }

  [[nodiscard]] bool is_players_turn() const {
    return choices_.by_player && !root_.position.outcome();
  }
  [[nodiscard]] bool has_players_tree() const { return player_ && is_players_turn(); }

  /// Sets the plain search up for its root, as self-play would. Only once, since that begins a
  /// sequential halving anew.
  void prepare() {
    if (std::exchange(prepared_, true)) return;
    if (Spec::at_run_time || !spec_.style.before_search || root_.position.outcome()) return;
    spec_.style.before_search(plain_, plain_.root().value());
    if (!allowed_.empty()) plain_.restrict_root(allowed_);
  }

  void root_changed() {
    allowed_.clear();
    priors_.clear();
    players_report_.reset();
    prepared_ = false;
    ++roots;
  }

  [[nodiscard]] std::unique_ptr<AnyPlayer<G>> make_player(const NetworkOf<G>& network) const {
    return spec_.player->make(network.for_play(), choices_,
                              spec_.values(choices_, spec_.player->values));
  }

  void take(std::unique_ptr<AnyPlayer<G>> player, const NetworkOf<G>& network) {
    player_ = std::move(player);
    players_report_.reset();
    network_ = network.serial;
  }

  AnyPlayer<G>& player_with(const NetworkOf<G>& network) {
    if (!player_ || network_ != network.serial) take(make_player(network), network);
    return *player_;
  }

  const Report<G>& analyze(AnyPlayer<G>& player, const RunOptions<G>& options) {
    players_report_.reset();
    return players_report_.emplace(player.analyze(root_.position, options, allowed_));
  }

  /// A player learns of a new root only by searching it, and ranks the moves in its own way.
  const Report<G>& players_report() {
    return players_report_ ? *players_report_ : analyze(*player_, {.visits = 1});
  }

  AnyTree<G>& tree() {
    if (!has_players_tree()) return tree_;
    players_report();
    return player_->tree();
  }

  const Spec& spec_;
  SearchChoices choices_;
  PositionOf<Spec> root_;
  std::deque<PositionOf<Spec>> earlier_;  ///< For `take_back`.
  std::vector<Move> allowed_;
  std::vector<float> priors_;
  typename Spec::PlainSearch plain_;
  TreeOf<G, typename Spec::PlainSearch> tree_{plain_};
  std::uint64_t network_ = 0;  ///< The serial of the one that built the tree.
  std::unique_ptr<AnyPlayer<G>> player_;
  std::optional<Report<G>> players_report_;  ///< Of the present root.
  bool prepared_ = false;
};

}  // namespace hornbeam::python
