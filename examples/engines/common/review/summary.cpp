#include "engines/common/review/summary.hpp"

#include <array>
#include <cmath>

#include "engines/common/cli/words.hpp"
#include "engines/common/system/terminal.hpp"

namespace hornbeam::tools {
namespace {

struct Tally {
  std::array<int, 4> marks{};  ///< The judged moves, by their `Mark`.
  float mean_loss = 0;
};

Tally tally_of(const GameReview& review, int player) {
  Tally tally;
  float judged = 0;
  for (const ReviewedMove& move : review.moves) {
    if (move.player != player || !move.is_judged) continue;
    ++tally.marks[static_cast<std::size_t>(move.mark)];
    tally.mean_loss += (move.loss - tally.mean_loss) / ++judged;
  }
  return tally;
}

std::string loss_text(float loss, const ReviewStyle& style) {
  return style.counts_points ? fmt::format("{:.1f}", loss) : percent(loss);
}

std::string heading_of(const RecordedGame& game, const ReviewStyle& style) {
  const auto player = [&](int i) {
    const std::string colour(style.colours[i]);
    return game.players[i].empty() ? colour : game.players[i] + " (" + colour + ")";
  };
  return harmless_line(fmt::format("Game {}: {} - {}{}{}", game.number, player(0), player(1),
                                   game.result.empty() ? "" : ", ", game.result));
}

std::vector<std::string> marked_moves(const GameReview& review, const ReviewStyle& style) {
  std::vector<std::vector<std::string>> rows{
      {"Move", "Player", style.counts_points ? "Points lost" : "Loss", "Win rate", "Better"}};
  for (const ReviewedMove& move : review.moves) {
    if (move.mark == Mark::none) continue;
    const MoveName& name = move.played().names.front();
    rows.push_back({name.number + name.text + std::string(mark_sign(move.mark)),
                    std::string(style.colours[move.player]), loss_text(move.loss, style),
                    percent(move.played().score.winrate),
                    line_text(move.best().names, !style.counts_points)});
  }
  return rows.size() > 1 ? align_table(rows, true) : std::vector<std::string>{"No move is marked."};
}

std::vector<std::string> counts_table(const GameReview& review, const ReviewStyle& style) {
  std::vector<std::vector<std::string>> rows{
      {"", "Inaccuracies ?!", "Mistakes ?", "Blunders ??", "Mean loss"}};
  for (const int player : {0, 1}) {
    const Tally tally = tally_of(review, player);
    rows.push_back({std::string(style.colours[player]), std::to_string(tally.marks[1]),
                    std::to_string(tally.marks[2]), std::to_string(tally.marks[3]),
                    loss_text(tally.mean_loss, style)});
  }
  return align_table(rows);
}

/// Under the names that `analyze` gives them.
Json candidate_json(const Candidate& candidate, const ReviewStyle& style) {
  const Score& score = candidate.score;
  Json json;
  json["move"] = candidate.names.front().protocol;
  if (!style.counts_points) json["san"] = candidate.names.front().text;
  json["visits"] = candidate.visits;
  json["winrate"] = json_number(score.winrate);
  if (style.counts_points) {
    json["score_lead"] = json_number(score.lead);
  } else {
    json[score.mate != 0 ? "mate" : "cp"] =
        score.mate != 0 ? score.mate : static_cast<int>(std::lround(100 * score.lead));
  }
  for (const MoveName& name : candidate.names) json["line"].push_back(name.protocol);
  return json;
}

}  // namespace

std::string line_text(const std::vector<MoveName>& line, bool is_numbered) {
  std::vector<std::string> words;
  for (const MoveName& name : line) {
    const bool has_number = is_numbered && (words.empty() || !name.number.ends_with("..."));
    words.push_back((has_number ? name.number : "") + name.text);
  }
  return join(words);
}

std::vector<std::string> summary_lines(const RecordedGame& game, const GameReview& review,
                                       const ReviewStyle& style) {
  std::vector<std::string> lines{heading_of(game, style)};
  if (review.moves.size() < game.moves.size()) {
    lines.push_back(
        fmt::format("Interrupted after {} of {} moves.", review.moves.size(), game.moves.size()));
  }
  for (const auto& table : {marked_moves(review, style), counts_table(review, style)}) {
    lines.emplace_back();
    lines.insert(lines.end(), table.begin(), table.end());
  }
  return lines;
}

Json players_json(const RecordedGame& game, const GameReview& review, const ReviewStyle& style) {
  Json players;
  for (const int player : {0, 1}) {
    const Tally tally = tally_of(review, player);
    Json& entry = players.emplace_back();
    entry["color"] = lower_case(style.colours[player]);
    entry["name"] = game.players[player];
    entry["inaccuracies"] = tally.marks[1];
    entry["mistakes"] = tally.marks[2];
    entry["blunders"] = tally.marks[3];
    entry["mean_loss"] = json_number(tally.mean_loss);
  }
  return players;
}

Json review_json(const RecordedGame& game, const GameReview& review, const ReviewStyle& style) {
  Json json;
  json["game"] = game.number;
  json["players"] = players_json(game, review, style);
  json["result"] = game.result;
  json["interrupted"] = review.moves.size() < game.moves.size();
  json["warnings"] = game.warnings;
  Json& moves = json["moves"];
  for (const ReviewedMove& move : review.moves) {
    Json entry;
    entry["ply"] = moves.size() + 1;
    entry["color"] = lower_case(style.colours[move.player]);
    entry["played"] = candidate_json(move.played(), style);
    entry["best"] = candidate_json(move.best(), style);
    entry["loss"] = move.is_judged ? Json(json_number(move.loss)) : Json();
    entry["mark"] = move.mark == Mark::none ? Json() : Json(std::string(mark_name(move.mark)));
    moves.push_back(std::move(entry));
  }
  return json;
}

}  // namespace hornbeam::tools
