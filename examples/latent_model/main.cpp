// Plans in a learned model, as MuZero does. The search never sees the rules of the cart: each node
// holds a latent state, from which the model predicts the next one, a reward and a value.

#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <exception>
#include <numeric>
#include <optional>

#include <hornbeam/hornbeam.hpp>

constexpr float discount = 0.9f;

/// The real world: a cart that is pushed left, not at all, or right, and is paid for being at 0.
struct Cart {
  float place = 1;
  float speed = 0;

  float push(int action) {
    speed = 0.8f * speed + 0.05f * static_cast<float>(action - 1);
    place += speed;
    return 1 - place * place;
  }
};

/// All that the search knows: what was seen at the root, and that there are always three actions.
struct Plan {
  using Move = int;
  Cart seen;

  static int to_move() { return 0; }
  static void legal_moves(hornbeam::MoveList<Move>& moves) {
    for (const Move action : {0, 1, 2}) moves.push_back(action);
  }
  static void play(Move /*action*/) {}
  static std::optional<hornbeam::Outcome> outcome() { return std::nullopt; }
};

template <>
struct hornbeam::GameTraits<Plan>
    : hornbeam::Traits<hornbeam::TraitFlags{.learned_dynamics = true}, hornbeam::Returns> {};

using Latent = std::array<float, 6>;

Latent represent(Cart cart) {
  const auto [x, v] = cart;
  return {1, x, v, x * x, x * v, v * v};
}

/// A linear function of the latent state, where MuZero has a network.
struct Linear {
  Latent weights{};

  float operator()(const Latent& state) const {
    return std::inner_product(state.begin(), state.end(), weights.begin(), 0.0f);
  }
  void learn(const Latent& state, float target, float rate) {
    const float step = rate * (target - (*this)(state));
    for (std::size_t i = 0; i < state.size(); ++i) weights[i] += step * state[i];
  }
};

struct Model {
  std::array<std::array<Linear, 6>, 3> dynamics{};  ///< By action.
  std::array<Linear, 3> reward{};
  Linear value;  ///< Of letting the cart roll.

  void learn(Cart cart, int action) {
    const Latent before = represent(cart);
    const float paid = cart.push(action);
    const Latent after = represent(cart);
    for (std::size_t i = 0; i < after.size(); ++i)
      dynamics[action][i].learn(before, after[i], 0.1f);
    reward[action].learn(before, paid, 0.1f);
    float rest = 0;
    for (int step = 0; step < 50; ++step) rest += std::pow(discount, step) * cart.push(1);
    value.learn(after, rest, 0.01f);
  }

  /// A network would copy the parent's payload and the move in `encode`, and answer in `evaluate`.
  float operator()(const hornbeam::Leaf<Plan>& leaf) const {
    Latent state = represent(leaf.position().seen);
    if (!leaf.is_root()) {
      Latent parent;
      std::memcpy(parent.data(), leaf.parent_payload().data(), sizeof parent);
      for (std::size_t i = 0; i < state.size(); ++i) state[i] = dynamics[leaf.move()][i](parent);
      leaf.reward() = reward[leaf.move()](parent);
    }
    std::memcpy(leaf.payload().data(), state.data(), sizeof state);
    return value(state);
  }
};

int main() try {
  Model model;
  hornbeam::Random random(1);
  const auto draw = [&] { return static_cast<float>(2 * random.uniform() - 1); };
  for (int i = 0; i < 20'000; ++i) model.learn({draw(), draw()}, static_cast<int>(random.below(3)));

  Cart cart;
  hornbeam::Search search{Plan{cart}, {.payload_bytes = sizeof(Latent)}};
  search.set_values({.discount = discount});
  for (int step = 0; step < 20; ++step) {
    search.reset(Plan{cart});  // From what is seen, and not from what was predicted.
    const auto report = search.run(model, {.visits = 200});
    cart.push(report.best_move);
    std::printf("pushes %+d to %+.2f, expecting %.2f\n", report.best_move - 1, cart.place,
                report.moves.front().value);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
