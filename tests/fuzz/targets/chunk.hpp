#pragma once

#include "hornbeam/nets/katago/encoder.hpp"
#include "hornbeam/nets/lc0/encoder.hpp"
#include "hornbeam/play/data/chunk_index.hpp"
#include "hornbeam/play/data/samples.hpp"

#include "fuzz/games.hpp"
#include "fuzz/records.hpp"
#include "fuzz/safetensors.hpp"
#include "fuzz/target.hpp"
#include "support/market.hpp"

/// Chunks of games, and a store's index of them.
namespace fuzz::chunk {

inline void run(std::string_view bytes) {
  detail::Safetensors file = detail::parse_safetensors(tightened(bytes));
  if (detail::index_format.names(file)) {
    surely([&] { return detail::read_index(file_with(tightened(bytes)), "go"); });
    return;
  }
  file.metadata.try_emplace("checksum", "0");  // Only its presence is checked from here on.
  const Chunk read = detail::chunk_of(file);
  const Chunk again = surely(
      [&] { return detail::chunk_of(detail::parse_safetensors(detail::chunk_bytes(read))); });
  require(again == read, "a chunk reads back");
  for (const GameRecord& game : read.games) {
    if (read.game == "chess") replay(lc0::Encoder{}, game, [](auto&&...) {});
    if (read.game == "go") replay(katago::Encoder{}, game, [](auto&&...) {});
    if (read.game == "market")
      (void)detail::KeptGame(market::ThreeEncoder{}, game, game.number % 4);
  }
}

inline Seeds seeds() {
  const Origin origin{1, 2, "net", "cpu", "anna"};
  const std::string small_board = katago::Encoder::start_text({.width = 3, .height = 2});
  const Chunk chess{"chess",
                    1858,
                    origin,
                    {short_record<lc0::Encoder>("", 2), short_record<lc0::Encoder>(busy_fen, 1)}};
  const Chunk go{"go", 362, origin, {short_record<katago::Encoder>(small_board, 3)}};
  return {detail::chunk_bytes(chess), loosened(detail::chunk_bytes(chess)),
          loosened(detail::chunk_bytes(go)),
          loosened(detail::chunk_bytes({"market", 2, origin, {market::three_record()}})),
          loosened(detail::index_bytes("go", {{"a", detail::summarise(go, {})}}))};
}

}  // namespace fuzz::chunk
