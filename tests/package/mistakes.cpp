// Must not compile, and must say why for each mistake.

#include "hornbeam/nn/encoding.hpp"
#include "hornbeam/play/data/record.hpp"
#include "hornbeam/search/search.hpp"

struct Forgetful {
  using Move = int;
  [[nodiscard]] int to_move() const;
  void legal_moves(hornbeam::MoveList<Move>& moves) const;
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const;
};

struct Sound : Forgetful {
  void play(Move move);
};

struct LooseTrait : Sound {};

template <>
struct hornbeam::GameTraits<LooseTrait> {
  bool mover_wins = true;
};

struct Misspelt : Sound {};
struct MisnamedModel : Sound {};
struct Checked : Sound {};

template <>
struct hornbeam::GameTraits<Misspelt> {
  static constexpr bool udno = true;
};

template <>
struct hornbeam::GameTraits<MisnamedModel> {
  static constexpr bool mover_wins = true;
  using Value = hornbeam::WdlValues;
};

template <>
struct hornbeam::GameTraits<Checked> : hornbeam::Traits<{.mover_wnis = true}> {};

static_assert(hornbeam::detail::require_game<Misspelt>());
static_assert(hornbeam::detail::require_game<MisnamedModel>());

struct Unpaid : Sound {};
struct Unbounded : Sound {
  float play(Move move);
};
struct Diceless : Sound {};
struct Seven : Sound {};

template <>
struct hornbeam::GameTraits<Unpaid> : hornbeam::Traits<{.rewards = true}> {};
template <>
struct hornbeam::GameTraits<Unbounded> : hornbeam::Traits<{}, hornbeam::Returns> {};
template <>
struct hornbeam::GameTraits<Diceless> : hornbeam::Traits<{.chance = true}> {};
template <>
struct hornbeam::GameTraits<Seven> : hornbeam::Traits<{}, hornbeam::PlayerValues<7>> {};

static_assert(hornbeam::detail::require_game<Unpaid>());
static_assert(hornbeam::detail::require_game<Unbounded>());
static_assert(hornbeam::detail::require_game<Diceless>());
static_assert(hornbeam::detail::require_game<Seven>());

struct Latent : Sound {};

template <>
struct hornbeam::GameTraits<Latent>
    : hornbeam::Traits<{.learned_chance = true, .learned_dynamics = true}> {};

static_assert(hornbeam::detail::require_known_rules<Latent>());

struct NotConst {
  float operator()(const hornbeam::Leaf<Sound>& leaf) const;
  std::uint64_t fingerprint();
};

struct Mutable {
  float operator()(const hornbeam::Leaf<Sound>& leaf);
};

struct NoEvaluate {
  using Inputs = int;
  [[nodiscard]] Inputs make_inputs(std::size_t rows) const;
  void encode(const hornbeam::Leaf<Sound>& leaf, Inputs& inputs) const;
};

struct MutableBackUp : hornbeam::Puct {
  float back_up(const hornbeam::ParentStats& node);
};

struct WrongWeigh : hornbeam::Puct {
  void weigh(const hornbeam::ParentStats& node) const;
};

struct OwningData : hornbeam::Puct {
  using EdgeData = std::vector<int>;
};

hornbeam::Search<Sound, MutableBackUp> mutable_back_up{Sound{}};
hornbeam::Search<Sound, WrongWeigh> wrong_weigh{Sound{}};
hornbeam::Search<Sound, OwningData> owning_data{Sound{}};
hornbeam::Search<Forgetful> forgetful{Forgetful{}};
static_assert(hornbeam::detail::require_game<LooseTrait>());
hornbeam::Batch<Sound> not_const{NotConst{}};
hornbeam::Batch<Sound> with_state{Mutable{}};
hornbeam::Batch<Sound> no_evaluate{NoEvaluate{}, 8};

struct Empty {};

struct OnlyLayout {
  using Game = Sound;
  static hornbeam::Layout layout();
};

struct OnlyTensors {
  using Game = Sound;
  static hornbeam::nn::OnnxLayout layout();
};

static_assert(hornbeam::detail::require_encoder<Empty>());
static_assert(hornbeam::detail::require_planes<OnlyTensors>());
hornbeam::Layout layout = hornbeam::layout_of(OnlyLayout{});
