#include "engines/common/commands/stored_games.hpp"

#include <fstream>
#include <iostream>
#include <set>
#include <unordered_set>
#include <utility>

#include "hornbeam/play/store.hpp"

#include "engines/common/cli/words.hpp"
#include "engines/common/io/files.hpp"
#include "engines/common/system/destination.hpp"
#include "engines/common/system/interrupt.hpp"

namespace hornbeam::tools {
namespace {

std::set<std::filesystem::path> chunk_files(const std::filesystem::path& source) {
  std::error_code error;
  if (!std::filesystem::is_directory(source, error)) return {source};
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(source)) {
    if (entry.path().extension() == ".safetensors") files.insert(entry.path());
  }
  return files;
}

std::optional<Chunk> chunk_or_complaint(const std::filesystem::path& file,
                                        const std::string& game) {
  try {
    Chunk chunk = read_chunk(file);
    if (chunk.game == game) return chunk;
    throw Error(path_text(file) + ": holds games of " + chunk.game + ", not of " + game);
  } catch (const Error& error) {
    std::cerr << "Skipped " << error.what() << '\n';
    return std::nullopt;
  }
}

}  // namespace

std::size_t for_each_stored_game(const std::string& source, const std::string& game,
                                 const GameVisitor& visit) {
  std::unordered_set<std::uint64_t> seen;
  for (const std::filesystem::path& file : chunk_files(to_path(source))) {
    const Chunk chunk = chunk_or_complaint(file, game).value_or(Chunk{});
    for (const GameRecord& record : chunk.games) try {
        const std::uint64_t id = game_id(chunk.origin, record);
        if (seen.contains(id)) continue;
        visit(chunk.origin, record);
        seen.insert(id);
      } catch (const BadGame& error) {
        std::cerr << "Skipped " << path_text(file) << ": " << error.what() << '\n';
      }
  }
  if (seen.empty()) throw Error(source + ": holds no usable game");
  return seen.size();
}

namespace {

std::size_t for_each_text(const std::string& source, const GameFormat& format,
                          const std::function<void(const std::string&)>& take) {
  return for_each_stored_game(source, format.game,
                              [&](const Origin& origin, const GameRecord& record) {
                                std::string text;
                                try {
                                  text = format.text(origin, record);
                                } catch (const Error& error) {
                                  throw BadGame(error.what());
                                }
                                take(text);
                              });
}

bool would_write_again(const std::filesystem::path& old, const std::string& source,
                       const GameFormat& format) {
  if (!starting_with(format.opening)(old)) return false;
  const auto hash = [&](const std::string& text) {
    return std::hash<std::string>()(format.comparable(text));
  };
  std::unordered_set<std::size_t> missing;
  std::ifstream file = open_file(old);
  std::string game;
  for (std::string line; std::getline(file, line); game += line + '\n') {
    if (line.starts_with(format.opening) && !game.empty())
      missing.insert(hash(std::exchange(game, "")));
  }
  missing.insert(hash(game));
  for_each_text(source, format, [&](const std::string& text) { missing.erase(hash(text)); });
  return missing.empty();
}

}  // namespace

void export_games(const std::string& source, const GameFormat& format, const std::string& file,
                  const Settings& settings) {
  if (file == "-") {
    for_each_text(source, format, [](const std::string& text) { std::cout << text; });
    return;
  }
  if (file.ends_with(".safetensors"))
    throw Error(file + ": is named like a chunk. Name another file.");
  std::vector<std::string> inputs{source + "/index"};
  for (const auto& chunk : chunk_files(to_path(source))) inputs.push_back(path_text(chunk));
  check_destination(
      file, settings, "holds other games or text than this would write",
      [&](const auto& old) { return would_write_again(old, source, format); }, inputs);
  catch_interrupts();  // So that the temporary file is removed.
  OutputFile out(to_path(file));
  const std::size_t games = for_each_text(source, format, [&](const std::string& text) {
    if (caught_interrupt() != 0) throw Error(file + ": was not written, because of an interrupt");
    out << text;
  });
  out.commit();
  std::cerr << "Wrote " << games << " games to " << file << '\n';
}

}  // namespace hornbeam::tools
