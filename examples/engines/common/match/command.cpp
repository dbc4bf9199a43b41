// The `match` subcommand, for any game.
#include <algorithm>
#include <array>
#include <ctime>
#include <iostream>
#include <map>
#include <mutex>
#include <utility>

#include "hornbeam/play/match.hpp"

#include "engines/common/match/engine_files.hpp"
#include "engines/common/match/journal.hpp"
#include "engines/common/match/standings.hpp"
#include "engines/common/match/table.hpp"
#include "engines/common/system/interrupt.hpp"

namespace hornbeam::tools {
namespace {

constexpr std::array<const char*, 2> ordinals{"first", "second"};

Sprt parse_sprt(std::string_view text) {
  std::string spaced(text);
  std::replace(spaced.begin(), spaced.end(), ',', ' ');
  const std::vector<std::string_view> words = split_words(spaced);
  if (words.size() != 2 && words.size() != 4) {
    throw Error("expected ELO0,ELO1 or ELO0,ELO1,ALPHA,BETA, not " + quote(text));
  }
  Sprt test{parse_real(words[0], -1000, 1000), parse_real(words[1], -1000, 1000)};
  if (words.size() == 4) {
    test.alpha = parse_real(words[2], 0, 1);
    test.beta = parse_real(words[3], 0, 1);
  }
  sprt_state({}, test);
  return test;
}

std::string date_today() {
  static std::mutex shared_result;  // Of std::localtime.
  const std::scoped_lock lock(shared_result);
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%d", std::localtime(&now));
  return text.data();
}

/// Empty if the match stops first.
std::optional<Verdict> play_at_table(Table& table, std::size_t number, MatchSchedule& schedule) {
  for (const int i : {0, 1}) table.client(i).prepare();
  try {
    table.begin(number);
    std::optional<Verdict> verdict;
    while (!verdict && !schedule.stopped()) verdict = table.step();
    return verdict;
  } catch (const Forfeit& fault) {
    const bool is_player_0 = fault.culprit == &table.client(number % 2);
    return Verdict{is_player_0 ? -1 : 1, fault.ending, "the loser " + std::string(fault.what()),
                   true};
  }
}

JournalEntry entry_of_game(Table& table, std::size_t number, const Verdict& verdict) {
  const std::size_t player_0 = number % 2;
  JournalEntry entry{{number, player_0 == 0 ? verdict.result : -verdict.result},
                     verdict.ending,
                     verdict.detail,
                     verdict.forfeit};
  const bool alike = table.client(0).name() == table.client(1).name();
  for (const int i : {0, 1}) {
    entry.names[i] = table.client(i).name() + (alike ? std::string(" (") + ordinals[i] + ")" : "");
    entry.spending[i] = table.client(i).spending();
  }
  const GameHeading heading{
      number + 1, {entry.names[player_0], entry.names[1 - player_0]}, date_today()};
  // Anything but UTF-8 would come back from the journal changed.
  entry.record = valid_utf8(table.record(heading, verdict));
  return entry;
}

class MatchCommand {
 public:
  MatchCommand(Program& program, const Settings& settings, std::shared_ptr<MatchRules> rules)
      : program_(program.name), settings_(settings), rules_(std::move(rules)), entry_(program) {}

  std::vector<Flag> flags() {
    std::vector<Flag> list;
    for (const int i : {0, 1})
      add_group(list, "Engines", contestant_flags(ordinals[i], plan_.contestants[i]));
    add_group(list, "Time", entry_.flags(true));
    add_group(
        list, "Games",
        {integer_flag("games", "N", "How many games to play; an even number", plan_.games, 2,
                      100'000'000),
         integer_flag("parallel", "N", "Games to play at once", options_.parallel, 1, 256),
         text_flag("book", "FILE", "The openings (default: random ones)", plan_.book),
         integer_flag("opening-plies", "N",
                      "The length of a random opening (default: 4), or the most moves to take from "
                      "a line of the book",
                      plan_.opening_plies, 0, 1000),
         {"max-moves", "N",
          "The most moves of both players after the opening (default: no limit in chess, and four "
          "times the points in Go)",
          [this](std::string_view text) { plan_.max_moves = parse_integer(text, 1, 1'000'000); }},
         {"sprt", "ELO0,ELO1[,ALPHA,BETA]",
          "Stop once a sequential test accepts one of the two differences in Elo (default: play "
          "all games)",
          [this](std::string_view text) { options_.sprt = parse_sprt(text); }}});
    for (Flag& flag : rules_->flags(plan_, record_file_)) list.push_back(std::move(flag));
    list.push_back(text_flag("journal", "FILE",
                             "Record each game here, so that the same command can resume the match",
                             journal_file_));
    list.push_back(switch_flag("json", "Give the result as one line of JSON", json_));
    return list;
  }

  int run() {
    if (plan_.games % 2 != 0) {
      throw Error("--games: each opening is played twice, so expected an even number, not " +
                  std::to_string(plan_.games));
    }
    std::optional<OutputWatch> watch;
    if (journal_file_.empty() && record_file_.empty()) watch.emplace();
    plan_.seed = settings_.seed;
    for (Contestant& contestant : plan_.contestants) entry_.complete(contestant);
    MatchFiles files{journal_file_, record_file_, {to_path(plan_.book)}, settings_.force};
    for (const std::string& config : settings_.configs) files.inputs.push_back(to_path(config));
    for (const Contestant& contestant : plan_.contestants)
      engine_files_.merge(engine_files(contestant));
    for (const auto& [name, file] : engine_files_) files.inputs.push_back(to_path(file));
    Journal journal(files, {identity(rules_->prepare(plan_)), checksums()});
    options_.games = plan_.games;
    for (const JournalEntry& entry : journal.entries()) options_.played.push_back(entry.game);
    if (!options_.played.empty()) {
      std::cerr << journal_file_ << ": resuming after " << options_.played.size() << " games\n";
    }
    const MatchScore score = play(journal);
    print_standings(journal.entries(), score, options_.sprt, json_);
    return 0;
  }

 private:
  static std::vector<Flag> contestant_flags(const std::string& which, Contestant& contestant) {
    return {
        command_flag(
            which,
            "The " + which +
                " engine: `hornbeam [FLAGS]` for this program (default), or another's command line",
            contestant),
        text_flag(which + "-name", "TEXT", "Its name in the results (default: the one it gives)",
                  contestant.name),
        {which + "-limit", "LIMIT",
         "A limit for it alone: visits=N, seconds=S, clock=S+S or none (default: the match's)",
         [&](std::string_view text) { contestant.limit = MoveLimit::parse(text); }}};
  }

  [[nodiscard]] Json checksums() const {
    Json sums = Json::object();
    if (journal_file_.empty()) return sums;
    for (const auto& [name, file] : engine_files_) sums[valid_utf8(name)] = file_fingerprint(file);
    return sums;
  }

  [[nodiscard]] Json identity(Json match) const {
    match["program"] = program_;
    match["seed"] = plan_.seed;
    match["book"] = file_fingerprint(plan_.book);
    match["opening-plies"] = plan_.opening_plies ? Json(*plan_.opening_plies) : Json();
    match["max-moves"] = plan_.max_moves;
    for (const int i : {0, 1}) {
      const Contestant& contestant = plan_.contestants[i];
      const std::string which = ordinals[i];
      for (const std::string& word : contestant.command) match[which].push_back(word);
      match[which + "-settings"] = join(contestant.settings, "; ");
      match[which + "-limit"] = contestant.limit->text();
      if (contestant.limit->has_clock()) match["margin"] = seconds_text(contestant.margin);
      // Training replaces a network under the same name.
      for (const char* flag : {"--net", "--config"}) {
        const auto file = contestant.argument(flag);
        if (file && !contestant.program.empty())
          match[which + (flag + 1)] = file_fingerprint(*file);
      }
    }
    return match;
  }

  MatchScore play(Journal& journal) const {
    MatchSchedule schedule(options_);
    MatchProgress progress(options_);
    return schedule.run([&] {
      const std::unique_ptr<Table> table = rules_->make_table(plan_);
      while (const std::optional<std::size_t> number = schedule.next()) {
        if (table->client(0).must_start() || table->client(1).must_start()) {
          journal.check_files(checksums());
        }
        const std::optional<Verdict> verdict = play_at_table(*table, *number, schedule);
        if (!verdict) return;
        const JournalEntry entry = entry_of_game(*table, *number, *verdict);
        schedule.finish(entry.game, [&](const PlayedGame&, const MatchScore& score) {
          journal.add(entry);
          progress.show(entry, score);
        });
      }
    });
  }

  std::string program_;
  const Settings& settings_;
  std::shared_ptr<MatchRules> rules_;
  Entry entry_;
  MatchPlan plan_;
  std::map<std::string, std::string> engine_files_;
  MatchOptions options_;
  std::string journal_file_;
  std::string record_file_;
  bool json_ = false;
};

}  // namespace

Command match_command(Program& program, const Settings& settings,
                      const std::shared_ptr<MatchRules>& rules) {
  const auto match = std::make_shared<MatchCommand>(program, settings, rules);
  return {"match", "Play two engines against each other, and estimate the difference in Elo",
          match->flags(), [match] { return match->run(); }};
}

}  // namespace hornbeam::tools
