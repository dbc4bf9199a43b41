#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "hornbeam/play/store.hpp"

#include "engines/common/settings.hpp"

namespace hornbeam::tools {

using GameVisitor = std::function<void(const Origin&, const GameRecord&)>;

/// Visits each game of a chunk, or of a folder of chunks, once, and returns how many there were.
/// It changes nothing there: what cannot be read, or makes `visit` throw a `BadGame`, is named on
/// standard error. Throws if no game is usable.
std::size_t for_each_stored_game(const std::string& source, const std::string& game,
                                 const GameVisitor& visit);

struct BadGame : Error {
  using Error::Error;
};

struct GameFormat {
  std::string game;
  std::function<std::string(const Origin&, const GameRecord&)> text;
  std::string_view opening;  ///< How the first line of a game starts, and no other.
  /// A game's text without what another version of the program writes differently.
  std::function<std::string(std::string)> comparable = [](std::string all) { return all; };
};

/// Writes the text of each game to a file or, for "-", to standard output.
void export_games(const std::string& source, const GameFormat& format, const std::string& file,
                  const Settings& settings);

}  // namespace hornbeam::tools
