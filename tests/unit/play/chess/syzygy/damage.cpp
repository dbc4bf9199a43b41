#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "hornbeam/core/threads.hpp"
#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/syzygy.hpp"
#include "hornbeam/play/chess/table_ranking.hpp"

#include "support/catch.hpp"
#include "support/reference.hpp"
#include "support/temporary_folder.hpp"

namespace syzygy_damage {
namespace {

using namespace hornbeam;
using chess::parse_fen;
using chess::Syzygy;
using chess::TableResult;
namespace fs = std::filesystem;

const char* const rook_ending = "4k3/8/8/8/8/8/8/R3K3 w";
const char* const queen_ending = "4k3/8/8/8/8/8/8/Q3K3 w";

std::string original(const std::string& name) {
  return detail::read_file(reference_file("chess/syzygy/" + name));
}

/// A folder with the tables of a rook and of a queen, and the warnings about it.
struct Copy {
  Copy() {
    for (const char* name : {"KRvK.rtbw", "KRvK.rtbz", "KQvK.rtbw", "KQvK.rtbz"})
      write(name, original(name));
  }

  void write(const fs::path& name, const std::string& bytes) const {
    fs::create_directories((folder.path / name).parent_path());
    std::ofstream(folder.path / name, std::ios::binary) << bytes;
  }

  Syzygy open(bool verify = true, std::vector<fs::path> folders = {}) {
    warnings.clear();
    if (folders.empty()) folders = {folder.path};
    return Syzygy(folders, {[this](const std::string& text) { warnings += text + '\n'; }, verify});
  }

  /// The rook's ending is not ranked by DTZ and is named once, while the queen's is unharmed.
  void check_refused(const Syzygy& tables, const std::string& name, const std::string& cause) {
    for (int i = 0; i < 2; ++i)
      CHECK(rank_moves(tables, parse_fen(rook_ending)).result == Proof::none);
    CHECK(rank_moves(tables, parse_fen(queen_ending)).result == Proof::win);
    CHECK_THAT(warnings, mentions(name) && mentions(cause));
    CHECK(std::ranges::count(warnings, '\n') == 1);
  }

  TemporaryFolder folder;
  std::string warnings;
};

TEST_CASE("every table has the size that its header gives, and its checksum", "[reference]") {
  using namespace chess::detail;
  const TableFolders folders({reference_file("chess/syzygy")},
                             [](const auto& text) { FAIL(text); });
  CHECK(folders.files().size() == 70);
  for (const auto& [name, file] : folders.files()) {
    INFO(name.text());
    std::ifstream stream(file.path(), std::ios::binary);
    const std::uint64_t bytes = TableHeader::file_bytes(stream, name.material, name.kind);
    CHECK((bytes + 63) / 64 * 64 + 16 == file.stamp().bytes);
    CHECK_NOTHROW(file.check_checksum());
  }
}

TEST_CASE("a table that is cut short, or is another one, is named and left out", "[reference]") {
  Copy copy;
  for (const std::string name : {"KRvK.rtbw", "KRvK.rtbz"}) {
    const std::string whole = original(name);
    const bool is_wdl = name.back() == 'w';
    const std::pair<std::string, const char*> faults[] = {
        {"", "is empty"},
        {whole.substr(0, 100), "is incomplete"},
        {whole.substr(0, 16), "is cut short"},
        {whole.substr(0, whole.size() - 64), "is cut short"},
        {original(is_wdl ? "KQvK.rtbw" : "KQvK.rtbz"), "other pieces"},
        {original(is_wdl ? "KRvK.rtbz" : "KRvK.rtbw"), "does not begin as"}};
    for (const auto& [bytes, cause] : faults) {
      copy.write(name, bytes);
      copy.check_refused(copy.open(/*verify=*/false), name, cause);
    }
    fs::remove(copy.folder.path / name);
    copy.check_refused(copy.open(), name, "is missing");
    fs::create_directory(copy.folder.path / name);
    copy.check_refused(copy.open(), name, "is not a file");
    fs::remove(copy.folder.path / name);
    copy.write(name, whole);
  }
}

TEST_CASE("any flipped bit in a table is found", "[reference]") {
  Copy copy;
  Random random(1);
  for (const std::string name : {"KRvK.rtbw", "KRvK.rtbz"}) {
    for (int trial = 0; trial < 20; ++trial) {
      std::string bytes = original(name);
      bytes[random.below(trial % 2 == 0 ? 64 : bytes.size())] ^= 1 << random.below(8);
      copy.write(name, bytes);
      copy.check_refused(copy.open(), name, "");
    }
    copy.write(name, original(name));
  }
}

TEST_CASE("a table that changes after it was opened is given up", "[reference]") {
  for (const bool was_read : {false, true}) {
    for (const bool is_removed : {false, true}) {
      Copy copy;
      const Syzygy tables = copy.open();
      if (was_read) CHECK(rank_moves(tables, parse_fen(rook_ending)).result == Proof::win);
      copy.write("KRvK.rtbz", "");
      if (is_removed) fs::remove(copy.folder.path / "KRvK.rtbz");
      copy.check_refused(tables, "KRvK.rtbz", "changed or removed");
    }
  }
}

TEST_CASE("without its DTZ table, a win is still kept", "[reference]") {
  Copy copy;
  fs::remove(copy.folder.path / "KRvK.rtbz");
  const chess::Position position = parse_fen("8/8/8/8/8/8/1k6/R3K3 w");
  const std::vector<chess::Move> moves = rank_moves(copy.open(), position).moves;
  CHECK(moves.size() == 6);  // The rook's moves to d1 and from a4 to a8.
}

TEST_CASE("a table that a capture leads to is checked too", "[reference]") {
  Copy copy;
  copy.write("KQvKR.rtbw", original("KQvKR.rtbw"));
  std::string bytes = original("KQvK.rtbw");
  bytes[100] ^= 1;
  copy.write("KQvK.rtbw", bytes);
  const Syzygy tables = copy.open();
  CHECK(tables.wdl(parse_fen("4k3/7r/8/8/8/8/8/Q3K3 w")) == TableResult::win);
  CHECK(copy.warnings.empty());
  CHECK(!tables.wdl(parse_fen("4k3/r7/8/8/8/8/8/Q3K3 w")));
  CHECK_THAT(copy.warnings, mentions("KQvK.rtbw: is damaged"));
}

TEST_CASE("folders and files that hold no tables are named", "[reference]") {
  Copy copy;
  const char* const misnamed[] = {"KvKR.rtbw",  "krvk.rtbw", "KRvK (1).rtbz", "KRPvK.RTBW",
                                  "KPRvK.rtbw", "KvK.rtbw",  "KQQQvKQQQ.rtbw"};
  for (const char* name : misnamed) copy.write(name, original("KRvK.rtbw"));
  copy.write("texts/notes.txt", "");
  const fs::path& top = copy.folder.path;
  CHECK(copy.open(true, {top / "absent", top / "texts", top}).size() == 4);
  CHECK_THAT(copy.warnings, mentions("absent: cannot be searched") && mentions("texts: holds no"));
  for (const char* name : misnamed) CHECK_THAT(copy.warnings, mentions(name));
}

TEST_CASE("an incomplete table does not hide a whole one, whatever the folder", "[reference]") {
  Copy copy;
  const fs::path odd =
      copy.folder.path / (std::string("a b") + chess::detail::path_separator + "c");
  copy.write("KRvK.rtbw", "half");
  copy.write(odd / "KRvK.rtbw", original("KRvK.rtbw"));
  CHECK(copy.open(true, {copy.folder.path, odd}).wdl(parse_fen(rook_ending)) == TableResult::win);
  CHECK(chess::split_folders(odd.string()) == std::vector{odd});
  CHECK(chess::split_folders(odd.filename().string()) == std::vector<fs::path>{"a b", "c"});
}

TEST_CASE("two sets of tables answer from several threads at once", "[reference]") {
  Copy copy;
  const Syzygy few = copy.open();
  const Syzygy all({reference_file("chess/syzygy")});
  std::atomic<int> wins = 0;
  const auto probe = [&](const Syzygy* tables, const char* fen) {
    for (int i = 0; i < 20; ++i) {
      wins +=
          tables->wdl(parse_fen(fen)) == TableResult::win && !tables->dtz(parse_fen(fen)).empty();
    }
  };
  {
    const JoiningThread first([&] { probe(&few, rook_ending); });
    const JoiningThread second([&] { probe(&all, "4k3/r7/8/8/8/8/8/Q3K3 w"); });
    probe(&all, queen_ending);
  }
  CHECK(wins == 60);
}

}  // namespace
}  // namespace syzygy_damage
