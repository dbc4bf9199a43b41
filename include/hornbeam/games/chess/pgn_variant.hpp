#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "hornbeam/core/error.hpp"
#include "hornbeam/games/chess/board.hpp"
#include "hornbeam/games/chess/text.hpp"

// By which rules a game of PGN is played.
namespace hornbeam::chess::detail {

enum class Variant {
  unsaid,  ///< No tag, or one that programs also give to games of Chess960.
  wild,    ///< Another set-up under the ordinary rules, as chess servers offer them.
  chess960
};

/// Throws for a variant with other rules.
inline Variant variant_named(std::string_view tag) {
  std::string name;
  for (const char c : tag) {
    if (is_letter(c) || is_digit(c)) name += to_lower(c);
  }
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  if (is({"", "standard", "chess", "normal", "classical", "fromposition"})) return Variant::unsaid;
  if (is({"wild0", "wild1", "wild2", "wild3", "wild4", "wild5", "wild6", "wild7", "wild8", "wild8a",
          "wildcastle", "nocastle", "shuffle", "odds", "oddschess", "illegal"})) {
    return Variant::wild;
  }
  for (const char* known : {"960", "fischer", "freestyle", "frc", "wildfr", "wild22"}) {
    if (name.find(known) != std::string::npos) return Variant::chess960;
  }
  throw Error("the variant " + quote(tag) + " is neither chess nor Chess960");
}

/// Whether the pieces stand as at the start of a game of Chess960, for files that do not say so.
/// The two sides may be shuffled differently.
inline bool is_shuffled_start(const Board& board) {
  if (board.by_player != start_board.by_player || board.by_type == start_board.by_type)
    return false;
  return board.all(PieceType::pawn) == start_board.all(PieceType::pawn);
}

}  // namespace hornbeam::chess::detail
