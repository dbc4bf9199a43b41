// A game for each kind of value and of move, for test_game_packages.py.
#include <stdexcept>

#include <python/core/package.hpp>

#include "../../../../examples/own_game/connect_four.hpp"
#include "../../../../examples/pig/pig_encoder.hpp"

namespace {

struct OwnPig : PigEncoder {
  static hornbeam::Layout layout() {
    hornbeam::Layout layout = PigEncoder::layout();
    layout.game = "own-pig";
    return layout;
  }
};

/// The players take 10 or 20 coins in turn, three times in all. Then player 0 gets 100.
template <class Values>
struct Coins {
  enum class Move : std::int8_t { ten = -10, twenty = -20 };

  int turn = 0;

  [[nodiscard]] int to_move() const { return turn % Values::players; }
  static void legal_moves(hornbeam::MoveList<Move>& moves) {
    moves.push_back(Move::ten);
    moves.push_back(Move::twenty);
  }
  typename Values::Value play(Move move) {
    const float coins = -static_cast<float>(move);
    typename Values::Value reward{};
    if constexpr (Values::players == 3) {
      reward[to_move()] = coins;
    } else {
      reward = coins;
    }
    ++turn;
    return reward;
  }
  [[nodiscard]] std::optional<typename Values::Outcome> outcome() const {
    if (turn < 3) return std::nullopt;
    if constexpr (Values::players == 3) {
      return std::array<float, 3>{100, 0, 0};
    } else {
      return hornbeam::Outcome{0, 100};
    }
  }
};

/// Players take one or two stones, and the last stone wins. A move is too large to be its own id.
struct Heap {
  struct Move {
    double stones = 0;
    friend bool operator==(const Move&, const Move&) = default;
  };

  int stones = 7;
  int player = 0;

  [[nodiscard]] int to_move() const { return player; }
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    if (stones >= 2) moves.push_back({2});
    moves.push_back({1});
  }
  void play(Move move) {
    if (stones == 13) throw std::invalid_argument("13 is unlucky");
    stones -= static_cast<int>(move.stones);
    player = 1 - player;
  }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    return stones == 0 ? std::optional(hornbeam::Outcome::won_by(1 - player)) : std::nullopt;
  }
  [[nodiscard]] std::uint64_t transposition_key() const { return 2 * stones + player; }
};

}  // namespace

template <class Values>
struct hornbeam::GameTraits<Coins<Values>>
    : hornbeam::Traits<hornbeam::TraitFlags{.rewards = true}, Values> {};

template <>
struct hornbeam::GameTraits<Heap>
    : hornbeam::Traits<hornbeam::TraitFlags{.transposition_key = true}, hornbeam::WdlValues> {};

namespace {

template <class Values>
struct CoinsEncoder {
  using Game = Coins<Values>;

  std::string name;

  [[nodiscard]] hornbeam::Layout layout() const {
    return {.game = name, .width = 1, .height = 1, .planes = 4, .actions = 2};
  }
  static void encode(const Game& game, hornbeam::Input input) { input.fill(game.turn); }
  static int action(const Game& /*game*/, typename Game::Move move) {
    return move == Game::Move::ten ? 0 : 1;
  }
};

struct HeapEncoder {
  using Game = Heap;

  static hornbeam::Layout layout() {
    return {.game = "heap", .width = 1, .height = 1, .planes = 1, .actions = 3};
  }
  static Heap start(std::string_view text) {
    if (text == "none") throw hornbeam::Error("a heap needs stones");
    return text.empty() ? Heap{} : Heap{std::stoi(std::string(text))};
  }
  static void encode(const Heap& game, hornbeam::Input input) {
    input.fill(0, static_cast<float>(game.stones));
  }
  static int action(const Heap& /*game*/, Heap::Move move) { return static_cast<int>(move.stones); }
};

}  // namespace

hornbeam::python::Package hornbeam::python::package() {
  return {packaged(OwnPig{}),
          packaged(CoinsEncoder<Returns>{"coins"}, {.discount = 0.5f}),
          packaged(CoinsEncoder<ZeroSumReturns>{"zero-sum-coins"}),
          packaged(CoinsEncoder<PlayerReturns<3>>{"three-coins"}),
          packaged(HeapEncoder{}),
          packaged<ConnectFour>("bare-four")};
}
