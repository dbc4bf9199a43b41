#include "python/core/model_searches.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "hornbeam/nn/softmax.hpp"
#include "hornbeam/search/search.hpp"

namespace hornbeam::python {
namespace {

/// All that a search knows of the model: how many moves there are, and when chance chooses.
struct Latent {
  using Move = std::int32_t;

  std::uint32_t actions = 1;
  std::uint32_t outcomes = 0;
  bool chance = false;

  [[nodiscard]] static int to_move() { return 0; }
  [[nodiscard]] bool is_chance() const { return chance; }
  [[nodiscard]] static std::optional<Outcome> outcome() { return std::nullopt; }
  void legal_moves(MoveList<Move>& moves) const {
    const std::size_t count = chance ? outcomes : actions;
    Move* first = moves.extend(count);
    std::iota(first, first + count, 0);
  }
  void play(Move /*move*/) { chance = outcomes > 0 && !chance; }
};

}  // namespace
}  // namespace hornbeam::python

template <>
struct hornbeam::GameTraits<hornbeam::python::Latent>
    : hornbeam::Traits<hornbeam::TraitFlags{.learned_chance = true, .learned_dynamics = true},
                       hornbeam::Returns> {};

namespace hornbeam::python {
namespace {

using NodeNumber = std::int32_t;

struct Arrival {
  NodeNumber parent = 0;
  Latent::Move move = 0;
  std::size_t depth = 0;
  bool chance = false;  ///< Of the leaf itself.
};

/// Only notes how each leaf is reached. The results are written from outside.
struct ArrivalNoter {
  using Inputs = std::vector<Arrival>;

  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static void encode(const Leaf<Latent>& leaf, Inputs& inputs) {
    Arrival& arrival = inputs[leaf.row()];
    arrival = {.depth = leaf.depth(), .chance = leaf.position().chance};
    if (leaf.is_root()) return;
    std::memcpy(&arrival.parent, leaf.parent_payload().data(), sizeof arrival.parent);
    arrival.move = leaf.move();
  }
  static void evaluate(Inputs& /*inputs*/, Results<Latent> /*results*/) {}
};

/// Of equally probable outcomes mctx takes the first, and we would draw one, by a seed that changes
/// when a search is used again. Each is made less probable than the last by a few roundings.
void break_ties_in_order(std::span<float> priors) {
  for (std::size_t i = 0; i < priors.size(); ++i) priors[i] /= 1 + static_cast<float>(i) * 0x1p-21f;
}

class Searches final : public ModelSearches {
 public:
  void begin(const ModelPlan& plan, const ModelOutputs& roots, std::span<const bool> allowed,
             std::span<const float> noise, const Poll& poll) override {
    if (batch_) batch_->drop();
    if (!batch_ || batch_->capacity() != plan.searches)
      batch_.emplace(ArrivalNoter{}, plan.searches);
    plan_ = plan;
    node_ = 0;
    first_actions_.clear();
    while (searches_.size() > plan.searches) searches_.pop_back();
    for (std::size_t i = 0; i < plan.searches; ++i) {
      poll();
      if (i == searches_.size()) searches_.emplace_back(Latent{}, plain_options());
      restart(searches_[i], allowed.subspan(i * plan.actions, plan.actions),
              noise.subspan(i * plan.actions, plan.actions));
    }
    gather_leaves();
    apply(roots, {});
  }

  ModelRequests gather() override {
    gather_leaves();
    const std::size_t size = searches_.size() * (plan_.outcomes > 0 ? 2 : 1);
    ModelRequests all{std::vector<NodeNumber>(size), first_actions_,
                      std::vector<std::uint8_t>(size)};
    all.moves.resize(size);
    const std::vector<Arrival>& arrivals = batch_->inputs<ArrivalNoter>();
    for (std::size_t row = 0; row < batch_->size(); ++row) {
      const Arrival& arrival = arrivals[row];
      const std::size_t at = owners_[row] + (by_outcome(arrival) ? searches_.size() : 0);
      all.parents[at] = arrival.parent;
      all.moves[at] = arrival.move;
      all.wanted[at] = 1;
    }
    return all;
  }

  void apply(const ModelOutputs& after_actions, const ModelOutputs& after_outcomes) override {
    const std::vector<Arrival>& arrivals = batch_->inputs<ArrivalNoter>();
    for (std::size_t row = 0; row < batch_->size(); ++row) {
      answer(arrivals[row], by_outcome(arrivals[row]) ? after_outcomes : after_actions,
             owners_[row], batch_->results()[row]);
    }
    batch_->apply();
    ++node_;
  }

  [[nodiscard]] ModelSummary summary() const override {
    const std::vector<float> zeros(searches_.size() * plan_.actions);
    ModelSummary all{zeros, zeros, zeros, {}, {}};
    for (std::size_t i = 0; i < searches_.size(); ++i) {
      const Report<Latent> report = searches_[i].report(1);
      all.values.push_back(report.value);
      all.best.push_back(report.best_move);
      for (const MoveReport<Latent>& move : report.moves) {
        const std::size_t at = i * plan_.actions + move.move;
        all.visits[at] = static_cast<float>(move.visits);
        all.q[at] = move.visits > 0 ? move.value : 0;
        all.policy[at] = move.policy;
      }
    }
    return all;
  }

 private:
  using Member = Search<Latent, Puct, FloatPriors>;

  static SearchOptions plain_options() {
    return {.payload_bytes = sizeof(NodeNumber), .outcomes = OutcomeOrder::quotient};
  }

  [[nodiscard]] bool by_outcome(const Arrival& arrival) const {
    return plan_.outcomes > 0 && arrival.depth > 0 && !arrival.chance;
  }

  void restart(Member& search, std::span<const bool> allowed, std::span<const float> noise) {
    SearchOptions options = plain_options();
    if (plan_.considered > 0) {
      options.gumbel = Gumbel{.considered = plan_.considered,
                              .visits = plan_.simulations,
                              .c_visit = plan_.c_visit,
                              .c_scale = plan_.c_scale,
                              .noise = {noise.begin(), noise.end()},
                              .has_illegal_moves = false};
    }
    search.reset({plan_.actions, plan_.outcomes});
    search.set_options(options);
    search.set_rule(plan_.rule);
    search.set_values(plan_.values);
    std::vector<Latent::Move> moves;
    for (std::size_t action = 0; action < allowed.size(); ++action) {
      if (allowed[action]) moves.push_back(static_cast<Latent::Move>(action));
    }
    first_actions_.push_back(moves.at(0));
    if (moves.size() < allowed.size()) search.restrict_root(std::move(moves));
  }

  /// One playout of each search. One that ends at the greatest depth may need no leaf.
  void gather_leaves() {
    owners_.clear();
    const auto visits = static_cast<std::uint64_t>(node_) + 1;
    for (std::size_t i = 0; i < searches_.size(); ++i) {
      searches_[i].gather(*batch_, {.visits = visits, .leaves = 1});
      if (batch_->size() > owners_.size()) {
        owners_.push_back(i);
      } else if (searches_[i].root().visits() < visits) {
        throw Error("a tree has filled its 2 GB. Lower num_simulations.");
      }
    }
  }

  void answer(const Arrival& arrival, const ModelOutputs& outputs, std::size_t search,
              const Result<Latent>& result) const {
    const std::span<float> priors = result.priors();
    softmax(outputs.logits.subspan(search * priors.size(), priors.size()), 1, priors);
    if (arrival.chance) break_ties_in_order(priors);
    result.value() = outputs.values[search];
    std::memcpy(result.payload().data(), &node_, sizeof node_);
    if (arrival.depth == 0) return;
    result.reward() = outputs.rewards[search];
    result.discount() = outputs.discounts[search];
    if (arrival.depth == plan_.max_depth) result.set_exact({0, result.value()});
  }

  ModelPlan plan_;
  std::vector<Member> searches_;
  std::vector<Latent::Move> first_actions_;  ///< That each root allows.
  std::optional<Batch<Latent>> batch_;
  std::vector<std::size_t> owners_;  ///< The search of each row of the batch.
  NodeNumber node_ = 0;              ///< That the leaves of this simulation get.
};

}  // namespace

std::unique_ptr<ModelSearches> make_model_searches() { return std::make_unique<Searches>(); }

}  // namespace hornbeam::python
