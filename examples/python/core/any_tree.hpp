#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "hornbeam/search/picture.hpp"
#include "hornbeam/search/tree_file.hpp"

namespace hornbeam::python {

/// A copy of what a `NodeView` shows.
template <class G>
struct NodeCopy {
  typename G::Move move{};
  std::uint64_t visits = 0;
  float prior = 0;
  float utility = 0;
  int to_move = 0;
  bool game_over = false;
  bool chance = false;
  ValueOf<G> value{};
  ValueOf<G> reward{};
};

/// Reading a search, whatever its rule and storage: a player has another than self-play.
template <class G>
class AnyTree {
 public:
  using Move = typename G::Move;

  virtual ~AnyTree() = default;
  [[nodiscard]] virtual Report<G> report() const = 0;
  [[nodiscard]] virtual Move sample_move(double temperature) const = 0;
  [[nodiscard]] virtual std::vector<NodeCopy<G>> children(std::span<const Move> path) const = 0;
  [[nodiscard]] virtual Picture picture(const PictureOptions<G>& options) const = 0;
  virtual void save(const std::filesystem::path& path) = 0;
  virtual void load(const std::filesystem::path& path, const AnyEvaluator<G>& evaluator) = 0;
};

/// Refers to the search.
template <class G, class S>
class TreeOf final : public AnyTree<G> {
 public:
  using Move = typename G::Move;

  explicit TreeOf(S& search) : search_(search) {}

  [[nodiscard]] Report<G> report() const override { return search_.report(); }
  [[nodiscard]] Move sample_move(double temperature) const override {
    return search_.sample_move(temperature);
  }

  [[nodiscard]] std::vector<NodeCopy<G>> children(std::span<const Move> path) const override {
    View node = search_.root();
    for (const Move move : path) {
      const std::vector<View> below = node.children();
      const auto next = std::ranges::find(below, move, &View::move);
      if (next == below.end()) return {};
      node = *next;
    }
    std::vector<NodeCopy<G>> all;
    for (const View& child : node.children()) all.push_back(copy_of(child, node.to_move()));
    return all;
  }

  [[nodiscard]] Picture picture(const PictureOptions<G>& options) const override {
    return make_picture(search_, options);
  }
  void save(const std::filesystem::path& path) override { save_tree(search_, path); }
  void load(const std::filesystem::path& path, const AnyEvaluator<G>& evaluator) override {
    load_tree(search_, path, evaluator);
  }

 private:
  using View = decltype(std::declval<S>().root());

  [[nodiscard]] NodeCopy<G> copy_of(const View& node, int mover) const {
    const ValuesOf<G>& values = search_.values();
    NodeCopy<G> copy{node.move(),      node.visits(),
                     node.prior(),     values.utility(node.move_value(values, mover), mover),
                     node.to_move(),   node.game_over(),
                     node.is_chance(), node.value()};
    if constexpr (trait_flags<G>.rewards) copy.reward = node.reward();
    return copy;
  }

  S& search_;
};

}  // namespace hornbeam::python
