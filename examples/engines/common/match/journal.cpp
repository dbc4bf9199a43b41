#include "engines/common/match/journal.hpp"

#include <algorithm>
#include <iostream>
#include <map>
#include <unordered_set>
#include <utility>

#include "engines/common/cli/words.hpp"
#include "engines/common/match/engine_files.hpp"

namespace hornbeam::tools {
namespace {

constexpr std::string_view journal_start = R"({"hornbeam-match":)";

std::string journal_line(const JournalEntry& entry) {
  Json line;
  line["game"] = entry.game.number + 1;
  line["result"] = entry.game.result;
  line["ending"] = entry.ending;
  line["detail"] = entry.detail;
  line["forfeit"] = entry.forfeit;
  for (const int i : {0, 1}) {
    Json& player = line["players"][i];
    player["name"] = entry.names[i];
    player["moves"] = entry.spending[i].moves;
    player["nodes"] = entry.spending[i].nodes;
    player["seconds"] = entry.spending[i].seconds;
    player["longest_move"] = entry.spending[i].longest;
  }
  line["record"] = entry.record;
  return json_text(line) + '\n';
}

JournalEntry journal_entry(const Json& line) try {
  JournalEntry entry;
  entry.game.number = parse_integer(json_text(line.at("game")), 1, INT64_MAX) - 1;
  entry.game.result = static_cast<int>(parse_integer(json_text(line.at("result")), -1, 1));
  entry.ending = plain_line(line.at("ending").get<std::string>());
  line.at("detail").get_to(entry.detail);
  line.at("forfeit").get_to(entry.forfeit);
  for (const int i : {0, 1}) {
    const Json& player = line.at("players").at(i);
    const auto count = [&](const char* key) {
      return static_cast<std::uint64_t>(parse_integer(json_text(player.at(key)), 0, INT64_MAX));
    };
    entry.names[i] = plain_line(player.at("name").get<std::string>());
    entry.spending[i] = {count("moves"), count("nodes"), player.at("seconds").get<double>(),
                         player.at("longest_move").get<double>()};
  }
  line.at("record").get_to(entry.record);
  return entry;
} catch (const Json::exception&) {
  throw Error("a field of the game is missing or of the wrong type");
}

/// The flags that a `hornbeam` inherits come in the order of the program's table, which differs
/// between releases. Only among flags of one name does the order matter.
Json with_sorted_flags(const Json& field) {
  const auto is_text = [](const Json& word) { return word.is_string(); };
  if (!field.is_array() || field.empty() || field[0] != "hornbeam" ||
      !std::all_of(field.begin(), field.end(), is_text)) {
    return field;
  }
  std::map<std::string, std::vector<std::string>> by_flag;
  std::string flag;
  for (const std::string& word : field.get<std::vector<std::string>>()) {
    if (word.starts_with("--")) flag = word.substr(0, word.find('='));
    by_flag[flag].push_back(word);
  }
  Json sorted = Json::array();
  for (const auto& [name, words] : by_flag) {
    for (const std::string& word : words) sorted.push_back(word);
  }
  return sorted;
}

void check_same_match(const Json& theirs, const Json& ours) {
  const auto field = [](const Json& match, const std::string& key) {
    return match.contains(key) ? json_text(with_sorted_flags(match.at(key))) : "nothing";
  };
  for (const Json* match : {&ours, &theirs}) {
    for (auto item = match->begin(); item != match->end(); ++item) {
      if (field(theirs, item.key()) == field(ours, item.key())) continue;
      throw Error("is the journal of another match: it has " + plain_line(item.key()) + " " +
                  plain_line(field(theirs, item.key())) + " where this one has " +
                  plain_line(field(ours, item.key())) + ". Name another file.");
    }
  }
}

/// Version 1 has no checksums of files.
MatchIdentity journal_header(std::string_view line) {
  const Json header = parse_json_object(line);
  const std::string version = json_text(header.at("hornbeam-match"));
  if (version != "1" && version != "2") {
    throw Error("this program reads versions 1 and 2, not " + quote(version) + ". Update it.");
  }
  const auto part = [&](const char* key) {
    if (header.contains(key) && header.at(key).is_object()) return header.at(key);
    throw Error(std::string("names no ") + key);
  };
  return {part("match"), version == "1" ? Json::object() : part("files")};
}

}  // namespace

Journal::Journal(const MatchFiles& files, const MatchIdentity& identity)
    : header_(
          json_text(
              {{"hornbeam-match", 2}, {"match", identity.settings}, {"files", identity.files}}) +
          '\n'),
      files_(identity.files) {
  if (!files.journal.empty()) {
    journal_.emplace(to_path(files.journal), files.inputs);
    read(identity);
  }
  if (!files.records.empty()) {
    records_.emplace(to_path(files.records), files.inputs);
    complete_records(files.force);
  }
}

void Journal::check_files(const Json& now) const {
  for (const auto& file : files_.items()) {
    if (now.contains(file.key()) && now.at(file.key()) == file.value()) continue;
    throw Error(
        fmt::format("{}: {} has changed since the match began, so its games would be those of two "
                    "players. Put it back, or name another journal.",
                    journal_->name(), plain_line(file.key())));
  }
}

void Journal::read(const MatchIdentity& identity) {
  const std::string content = journal_->content();
  const std::string name = journal_->name();
  if (!content.starts_with(journal_start) && !journal_start.starts_with(content)) {
    throw Error(name + ": is not the journal of a match. Name another file.");
  }
  MatchIdentity theirs;
  std::unordered_set<std::size_t> seen;
  std::size_t whole = 0;  // A line that was torn lacks its end.
  for (std::size_t number = 1, end = 0; (end = content.find('\n', whole)) != content.npos;
       ++number, whole = end + 1) {
    const std::string_view line = std::string_view(content).substr(whole, end - whole);
    try {
      if (number == 1) {
        theirs = journal_header(line);
      } else {
        entries_.push_back(journal_entry(parse_json_object(line)));
        if (!seen.insert(entries_.back().game.number).second) throw Error("repeats a game");
      }
    } catch (const Error& error) {
      throw Error(name + ": line " + std::to_string(number) + ": " + error.what());
    }
  }
  // With no game in it, it binds to no match: a mistyped command can simply be corrected.
  if (entries_.empty()) whole = 0;
  try {
    if (!entries_.empty()) check_same_match(theirs.settings, identity.settings);
  } catch (const Error& error) {
    throw Error(name + ": " + error.what());
  }
  if (!entries_.empty()) {
    files_ = theirs.files;
    // A later Hornbeam may not play on, but it shows the result and completes the records.
    Json now = identity.files;
    if (files_.contains(own_program)) now[own_program] = files_[own_program];
    check_files(now);
  }
  if (whole == content.size()) return;
  std::cerr << name << ": its last line was cut short, so that game is played again\n";
  journal_->cut_to(whole);
}

void Journal::complete_records(bool force) {
  std::string expected;
  for (const JournalEntry& entry : entries_) expected += entry.record;
  std::string found = records_->content();
  if (!expected.starts_with(found)) {
    if (!force) {
      throw Error(fmt::format(
          "{}: holds other games than {}. Name another file, or replace it with --force.",
          records_->name(), journal_ ? journal_->name() : "this match"));
    }
    found.clear();
    records_are_stale_ = true;
    if (entries_.empty()) return;  // The match may yet fail to start.
    drop_stale_records();
  }
  records_->append(std::string_view(expected).substr(found.size()));
}

void Journal::drop_stale_records() {
  if (std::exchange(records_are_stale_, false)) records_->cut_to(0);
}

void Journal::add(const JournalEntry& entry) {
  drop_stale_records();
  if (journal_) journal_->append((entries_.empty() ? header_ : "") + journal_line(entry));
  if (records_) records_->append(entry.record);
  entries_.push_back(entry);
  entries_.back().record = std::string();
}

}  // namespace hornbeam::tools
