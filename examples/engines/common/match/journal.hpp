#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/play/match.hpp"

#include "engines/common/io/files.hpp"
#include "engines/common/io/growing_file.hpp"
#include "engines/common/json.hpp"
#include "engines/common/match/client.hpp"

namespace hornbeam::tools {

/// All that is kept of a game. The arrays are by contestant.
struct JournalEntry {
  PlayedGame game{};
  std::string ending{};
  std::string detail{};
  bool forfeit = false;
  std::array<std::string, 2> names{};
  std::array<Spending, 2> spending{};
  std::string record{};
};

/// What must stay the same for games to belong to one match.
struct MatchIdentity {
  Json settings;
  Json files = Json::object();  ///< The checksums of the engines' files, by name.
};

struct MatchFiles {
  std::string journal{};
  std::string records{};
  PathList inputs{};
  bool force = false;  ///< Other games in the file of records may be replaced.
};

/// The games of a match: in memory, in the journal and in the file of records, where those are
/// named. The journal is JSON Lines: the version and the match's identity, and then a game a line.
/// It is written first, so the records can always be completed from it.
class Journal {
 public:
  /// Reads what is there. Throws, and leaves it alone, if it belongs to something else.
  Journal(const MatchFiles& files, const MatchIdentity& identity);

  [[nodiscard]] const std::vector<JournalEntry>& entries() const { return entries_; }
  void add(const JournalEntry& entry);
  /// Throws if the games so far were played with other files than these.
  void check_files(const Json& now) const;

 private:
  void read(const MatchIdentity& identity);
  void complete_records(bool force);
  void drop_stale_records();

  std::string header_;
  Json files_;
  bool records_are_stale_ = false;
  std::optional<GrowingFile> journal_;
  std::optional<GrowingFile> records_;
  std::vector<JournalEntry> entries_;
};

}  // namespace hornbeam::tools
