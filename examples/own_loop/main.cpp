// A loop of your own, in place of `Search::run`: many games advance together, and each batch holds
// one leaf from each of them. A network then gets large batches, although every search is as
// strong as one with no batching at all.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <vector>

#include <hornbeam/hornbeam.hpp>

#include "../own_game/connect_four.hpp"

/// Stands in for a network, which would answer the whole batch in one call.
struct CentreIsBest {
  using Inputs = std::vector<float>;

  [[nodiscard]] static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }

  /// Called by `gather`, while the leaf's position exists: the mover's lead in the middle column.
  static void encode(const hornbeam::Leaf<ConnectFour>& leaf, Inputs& leads) {
    const ConnectFour& game = leaf.position();
    int lead = 0;
    for (int row = 0; row < ConnectFour::rows; ++row) {
      lead += game.has_disc(game.to_move(), 3, row) - game.has_disc(1 - game.to_move(), 3, row);
    }
    leads[leaf.row()] = static_cast<float>(lead);
  }

  /// Called by `Batch::evaluate`. The search scales the priors so that they sum to 1.
  static void evaluate(Inputs& leads, hornbeam::Results<ConnectFour> results) {
    for (std::size_t row = 0; row < results.size(); ++row) {
      std::ranges::fill(results[row].priors(), 1.0f);
      results[row].value() = leads[row] / 10;
    }
  }
};

int main() try {
  constexpr std::size_t games = 32;
  std::vector<hornbeam::Search<ConnectFour>> searches;
  searches.reserve(games);
  for (std::uint64_t seed = 0; seed < games; ++seed) {
    searches.push_back(hornbeam::Search{ConnectFour{}, {.seed = seed}});
  }
  const auto is_over = [](const auto& search) { return search.position().outcome().has_value(); };

  hornbeam::Batch<ConnectFour> batch{CentreIsBest{}, games};
  std::size_t largest = 0;
  while (!std::ranges::all_of(searches, is_over)) {
    for (auto& search : searches) {
      if (is_over(search)) continue;
      // Selects a leaf and encodes it; or says that the root has had its visits.
      const hornbeam::Gathered got = search.gather(batch, {.visits = 40, .leaves = 1});
      if (got == hornbeam::Gathered::done) search.advance(search.sample_move(/*temperature=*/1));
    }
    largest = std::max(largest, batch.size());
    batch.evaluate();  // Any thread may do this, while others fill batches of their own.
    batch.apply();     // Expands each leaf in its own tree, and backs up its value.
  }

  const auto won = std::ranges::count_if(
      searches, [](const auto& search) { return search.position().outcome()->value_for(0) > 0; });
  std::printf("X won %td of %zu games, in batches of up to %zu leaves\n", won, games, largest);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
