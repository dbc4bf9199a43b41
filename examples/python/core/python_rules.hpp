#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "python/core/convert.hpp"
#include "python/core/python_copy.hpp"
#include "python/core/rules.hpp"

/// A game written in Python. The package's `_members.py` has read its class, and gives a function
/// for each member, which takes the game's object first. Those check whatever is not checked here.
namespace hornbeam::python {

struct Members {
  nb::object all;
  nb::object to_move = all.attr("to_move");
  nb::object legal_moves = all.attr("legal_moves");
  nb::object play = all.attr("play");
  nb::object outcome = all.attr("outcome");
  nb::object is_chance = all.attr("is_chance");
  nb::object action = all.attr("action");  ///< None where a number is its own action.
  nb::object copy = all.attr("copy");      ///< None where `PlainCopy` will do.
  nb::object deepcopy = nb::module_::import_("copy").attr("deepcopy");
  bool rewards = nb::cast<bool>(all.attr("rewards"));
};

class PythonRules final : public Rules {
 public:
  explicit PythonRules(nb::handle description)
      : members_(new Members{nb::borrow(description)}, [](const Members* members) {
          const nb::gil_scoped_acquire lock;
          delete members;
        }) {
    const Attributes read{description};
    read("name", layout.game)("width", layout.width)("height", layout.height)("planes",
                                                                              layout.planes);
    read("actions", layout.actions)("globals", layout.globals)("symmetries", layout.symmetries);
    read("players", values.players)("value_outputs", values.outputs)("value_bound", values.bound);
    read("chance", traits.chance)("has_transposition_key", traits.transposition_key);
    read("has_repetition_distance", traits.repetition)("has_pattern_key", traits.pattern_key);
    read("discount", discount)("state_bytes", state_bytes);
    values.kind = read.choice<ValueKind>("value_kind", value_kinds).value();
    keep_states = has_objects = true;
  }

  std::size_t state_bytes = 0;

  [[nodiscard]] const Members& members() const { return *members_; }
  [[nodiscard]] std::unique_ptr<State> start(std::string_view text) const override;

  void in_one_go(const std::function<void()>& work) const override {
    const Locked lock;
    work();
  }

 private:
  std::shared_ptr<const Members> members_;
};

/// A move that is a plain number from 0 is its own `MoveId`, so it can be played without asking for
/// the legal moves. Any other, and every outcome of chance, is -1 less its place among them.
///
/// The GIL guards the mutable members, which are only ever filled in, until the next `play`.
class PythonState final : public State {
 public:
  PythonState(const PythonRules& rules, nb::object object)
      : rules_(rules), object_(std::move(object)) {}
  PythonState(const PythonState&) = delete;
  PythonState& operator=(const PythonState&) = delete;
  ~PythonState() override {
    const Locked lock;
    forget();
    object_.reset();
  }

  [[nodiscard]] std::unique_ptr<State> copy() const override {
    const Locked lock;
    auto made = std::make_unique<PythonState>(rules_, copied());
    // Other moves may be parts of this position, which a copy must not touch.
    if (legal_is_constant_) made->legal_ = legal_;
    made->legal_is_constant_ = legal_is_constant_;
    made->chance_ = chance_;
    return made;
  }

  [[nodiscard]] std::size_t bytes() const override {
    const Locked lock;
    return rules_.state_bytes + (legal_.is_valid() ? 64 * nb::len(legal_) : 0);
  }

  [[nodiscard]] int to_move() const override {
    const Locked lock;
    const nb::object player = call(members().to_move);
    const std::optional<MoveId> number = plain_number(player);
    return number ? *number : nb::cast<int>(member("player_of")(player));
  }

  void legal_moves(MoveList<MoveId>& moves) const override {
    const Locked lock;
    const bool chance = rules_.traits.chance && is_chance();
    const nb::object listed = legal_.is_valid() ? legal_ : list_moves();
    const Py_ssize_t count = PySequence_Fast_GET_SIZE(listed.ptr());
    bool by_place = false;
    for (Py_ssize_t place = 0; place < count; ++place) {
      const auto number =
          chance ? std::nullopt : plain_number(PySequence_Fast_GET_ITEM(listed.ptr(), place));
      moves.push_back(number.value_or(-1 - place));
      by_place = by_place || !number;
    }
    if (by_place) keep_legal(listed);
  }

  PerPlayer play(MoveId move) override {
    const Locked lock;
    const int mover = members().rewards && rules_.values.players > 1 ? to_move() : 0;
    const nb::object played = move_of(move);
    forget();
    const nb::object result = call(members().play, played);
    return result.is_none() ? PerPlayer{}
                            : numbers_of(member("rewards_of")(object_, result, mover));
  }

  [[nodiscard]] std::optional<PerPlayer> outcome() const override {
    const Locked lock;
    const nb::object result = call(members().outcome);
    if (result.is_none()) return std::nullopt;
    const bool has_one_number = rules_.values.kind == ValueKind::wdl || rules_.values.outputs == 1;
    float own = 0;
    if (has_one_number && (PyLong_CheckExact(result.ptr()) || PyFloat_CheckExact(result.ptr())) &&
        nb::try_cast(result, own) && std::abs(own) <= rules_.values.bound) {
      return PerPlayer{own, rules_.values.players == 2 ? -own : 0};
    }
    return numbers_of(member("results_of")(result));
  }

  [[nodiscard]] bool is_chance() const override {
    const Locked lock;
    if (!chance_) chance_ = static_cast<bool>(nb::bool_(call(members().is_chance)));
    return *chance_;
  }

  [[nodiscard]] float probability(MoveId outcome) const override {
    const Locked lock;
    if (probabilities_.empty())
      probabilities_ = nb::cast<std::vector<float>>(member("probabilities")(object_, legal()));
    return probabilities_.at(-1 - outcome);
  }

  [[nodiscard]] std::uint64_t transposition_key() const override {
    return ask<std::uint64_t>("transposition_key");
  }
  [[nodiscard]] std::size_t repetition_distance() const override {
    return ask<std::size_t>("repetition_distance");
  }
  [[nodiscard]] std::uint64_t pattern_key() const override {
    return ask<std::uint64_t>("pattern_key");
  }
  [[nodiscard]] std::string text() const override { return ask<std::string>("text"); }

  void encode(int symmetry, Input input) const override {
    const Locked lock;
    const std::vector<float>& numbers = encoding(symmetry);
    const Layout& layout = rules_.layout;
    for (int plane = 0; plane < layout.planes; ++plane)
      input.assign(plane, std::span(numbers).subspan(plane * layout.points(), layout.points()));
    std::ranges::copy(std::span(numbers).last(layout.globals), input.globals().begin());
  }

  [[nodiscard]] std::int64_t action(MoveId move, int symmetry) const override {
    if (move >= 0 && members().action.is_none()) return move;
    const Locked lock;
    const nb::object own = members().action.is_none()
                               ? move_of(move)
                               : call(members().action, move_of(move), nb::int_(symmetry));
    const std::optional<MoveId> number = plain_number(own);
    return number ? *number : nb::cast<std::int64_t>(member("action_of")(own));
  }

  [[nodiscard]] std::string move_text(MoveId move) const override {
    const Locked lock;
    return nb::cast<std::string>(member("move_text")(object_, move_of(move)));
  }

  [[nodiscard]] std::shared_ptr<void> object() const override {
    const Locked lock;
    return share(copied());
  }

  [[nodiscard]] std::shared_ptr<void> move_object(MoveId move) const override {
    const Locked lock;
    return share(move_of(move));
  }

  [[nodiscard]] std::optional<MoveId> find(const AnyMove& move) const override {
    const Locked lock;
    const nb::object place = member("find")(object_, legal(), shared(move.object));
    if (place.is_none()) return std::nullopt;
    MoveList<MoveId> moves;
    legal_moves(moves);
    return moves[nb::cast<std::size_t>(place)];
  }

 private:
  [[nodiscard]] const Members& members() const { return rules_.members(); }
  [[nodiscard]] nb::object member(const char* name) const { return members().all.attr(name); }

  template <class... More>
  [[nodiscard]] nb::object call(nb::handle function, const More&... more) const {
    const std::array arguments{object_.ptr(), more.ptr()...};
    return checked(
        PyObject_Vectorcall(function.ptr(), arguments.data(), arguments.size(), nullptr));
  }

  template <class T>
  [[nodiscard]] T ask(const char* name) const {
    const Locked lock;
    return nb::cast<T>(call(member(name)));
  }

  /// An `int`, or one of NumPy's, which has no class of the user's to lose.
  static std::optional<MoveId> plain_number(nb::handle object) {
    const bool plain = PyLong_CheckExact(object.ptr()) ||
                       (PyIndex_Check(object.ptr()) != 0 &&
                        std::string_view(Py_TYPE(object.ptr())->tp_name).starts_with("numpy.int"));
    if (!plain) return std::nullopt;
    int overflow = 0;
    const long long number = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
    if (number < 0 || number > std::numeric_limits<MoveId>::max()) return std::nullopt;
    return static_cast<MoveId>(number);
  }

  static PerPlayer numbers_of(nb::handle sequence) {
    PerPlayer all{};
    std::size_t player = 0;
    for (const nb::handle number : sequence) all.at(player++) = nb::cast<float>(number);
    return all;
  }

  [[nodiscard]] nb::object copied() const {
    return members().copy.is_none() ? PlainCopy::of(object_, members().deepcopy)
                                    : call(members().copy);
  }

  /// A list or a tuple.
  [[nodiscard]] nb::object list_moves() const {
    nb::object moves = call(members().legal_moves);
    if (PyList_Check(moves.ptr()) || PyTuple_Check(moves.ptr())) return moves;
    return member("moves_of")(moves);
  }

  /// As a tuple, since the game may change its list.
  void keep_legal(nb::handle moves) const {
    if (legal_.is_valid()) return;
    nb::object kept = checked(PySequence_Tuple(moves.ptr()));
    for (const nb::handle move : kept) {
      if (move.is_none()) member("refuse_none")();
    }
    legal_is_constant_ = PlainCopy::is_constant(kept.ptr(), 0);
    legal_ = std::move(kept);
  }

  [[nodiscard]] nb::handle legal() const {
    if (!legal_.is_valid()) keep_legal(list_moves());
    return legal_;
  }

  [[nodiscard]] nb::object move_of(MoveId move) const {
    if (move >= 0) return nb::int_(move);
    return checked(PySequence_GetItem(legal().ptr(), -1 - move));
  }

  /// The planes and then the globals. A cache asks for a leaf's just before the network does, so
  /// each thread keeps the last.
  [[nodiscard]] const std::vector<float>& encoding(int symmetry) const {
    thread_local std::pair<std::uint64_t, int> last{};
    thread_local std::vector<float> numbers;
    static std::uint64_t serials = 0;
    if (serial_ == 0) serial_ = ++serials;
    if (last == std::pair(serial_, symmetry)) return numbers;
    const auto bytes = nb::cast<nb::bytes>(call(member("encode"), nb::int_(symmetry)));
    const auto* first = static_cast<const float*>(bytes.data());
    numbers.assign(first, first + bytes.size() / sizeof(float));
    last = {serial_, symmetry};
    return numbers;
  }

  void forget() {
    legal_.reset();
    legal_is_constant_ = false;
    probabilities_.clear();
    chance_.reset();
    serial_ = 0;
  }

  const PythonRules& rules_;
  nb::object object_;
  mutable nb::object legal_;
  mutable bool legal_is_constant_ = false;
  mutable std::vector<float> probabilities_;
  mutable std::optional<bool> chance_;
  mutable std::uint64_t serial_ = 0;  ///< Tells this position from all others.
};

inline std::unique_ptr<State> PythonRules::start(std::string_view text) const {
  const Locked lock;
  return PythonState(*this, members_->all.attr("start")(std::string(text))).copy();
}

}  // namespace hornbeam::python
