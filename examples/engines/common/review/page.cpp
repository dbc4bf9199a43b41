#include "engines/common/review/page.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "engines/common/io/page.hpp"
#include "engines/common/review/page_markup.hpp"
#include "engines/common/review/page_script.hpp"
#include "engines/common/review/summary.hpp"

namespace hornbeam::tools {
namespace {

/// With no `<`, which alone can end a script element or open a comment in one.
std::string script_text(const Json& json) {
  std::string text;
  for (const char c : json_text(json)) c == '<' ? text += "\\u003c" : text += c;
  return text;
}

double to_thousandths(float number) { return std::round(1000.0 * number) / 1000; }

/// A letter for each cell, from `a` for player 1 to `u` for player 0.
std::string ownership_text(const std::vector<float>& ownership) {
  std::string text;
  for (const float share : ownership) text += static_cast<char>('k' + std::lround(10 * share));
  return text;
}

Json texts_json(const std::vector<std::string>& texts) {
  Json list = Json::array();
  for (const std::string& text : texts) list.push_back(printable(text));
  return list;
}

Json frame_json(const PictureBoard& board) {
  Json json;
  json["width"] = board.width;
  json["lines"] = board.style == PictureBoard::Style::lines;
  json["checkered"] = board.style == PictureBoard::Style::checkered;
  json["columns"] = board.columns;
  json["rows"] = board.rows;
  return json;
}

}  // namespace

std::string ReviewPage::opening() { return std::string(page_opening).append(review_head); }

void ReviewPage::add(std::size_t index, const RecordedGame& game, const GameReview& review) {
  Json json;
  json["number"] = game.number;
  json["players"] = players_json(game, review, style_);
  for (const int player : {0, 1}) json["players"][player]["name"] = printable(game.players[player]);
  json["result"] = printable(game.result);
  json["facts"] = texts_json(game.facts);
  json["comments"] = texts_json(game.comments);
  json["warnings"] = texts_json(game.warnings);
  json["length"] = game.moves.size();
  Json steps;
  Cells cells;
  for (const ReviewedMove& move : review.moves) {
    const std::size_t ply = steps.size();
    reviewer_.go_to(index, ply);
    Json& step = steps.emplace_back(position_json(cells, move.ownership));
    step["player"] = move.player;
    step["played"] = move.played_index;
    step["loss"] = move.is_judged ? Json(to_thousandths(move.loss)) : Json();
    step["mark"] = std::string(mark_name(move.mark));
    step["remark"] = move.remark;
    for (const Candidate& candidate : move.candidates) {
      reviewer_.go_to(index, ply);
      step["candidates"].push_back(candidate_json(candidate, cells));
    }
  }
  reviewer_.go_to(index, steps.size() - 1);
  reviewer_.play(review.moves.back().played().line.front());
  steps.push_back(position_json(cells, review.last_ownership));
  json["frame"] = frame_json(reviewer_.board());
  json["steps"] = std::move(steps);
  games_.append(games_.empty() ? "" : ",\n").append(script_text(json));
}

std::string ReviewPage::html(const std::string& engine) const {
  Json json;
  json["engine"] = printable(engine);
  json["inPoints"] = style_.counts_points;
  const auto [inaccuracy, mistake, blunder] = style_.thresholds;
  for (const float loss : {inaccuracy, mistake, blunder})
    json["thresholds"].push_back(json_number(loss));
  for (const PictureCell& cell : kinds_) {
    Json& kind = json["kinds"].emplace_back();
    kind["shape"] = cell.shape;
    kind["color"] = cell.color;
    kind["text"] = cell.text;
    kind["marked"] = cell.marked;
  }
  std::string page = opening().append(page_style).append(review_markup);
  page.append(R"(<script type="application/json" id="data">{"about":)").append(script_text(json));
  page.append(",\n\"games\":[").append(games_).append("]}</script>\n<script>");
  page.append(picture_board_script).append(review_drawing_script).append(review_script);
  return page.append("</script>\n</body>\n</html>\n");
}

Json ReviewPage::position_json(Cells& cells, const std::vector<float>& ownership) {
  const PictureBoard board = reviewer_.board();
  Json json;
  json["changes"] = changes_to(board, cells);
  json["caption"] = board.text;
  json["ownership"] = ownership_text(ownership);
  return json;
}

Json ReviewPage::candidate_json(const Candidate& candidate, Cells cells) {
  Json json;
  json["winrate"] = to_thousandths(candidate.score.winrate);
  json["lead"] = to_thousandths(candidate.score.lead);
  json["mate"] = candidate.score.mate;
  json["visits"] = candidate.visits;
  for (std::size_t i = 0; i < candidate.line.size(); ++i) {
    const MoveName& name = candidate.names[i];
    reviewer_.play(candidate.line[i]);
    // A list, since lines are most of a page.
    json["line"].push_back(Json::array(
        {name.number, name.text, name.from, name.to, changes_to(reviewer_.board(), cells)}));
  }
  return json;
}

/// Makes `cells` those of the board, and lists the index and the kind of each that has changed.
Json ReviewPage::changes_to(const PictureBoard& board, Cells& cells) {
  Json changes = Json::array();
  cells.resize(board.cells.size(), SIZE_MAX);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const PictureCell& cell = board.cells[i];
    const auto is_alike = [&](const PictureCell& kind) {
      return kind.color == cell.color && kind.marked == cell.marked && kind.shape == cell.shape &&
             kind.text == cell.text;
    };
    const std::size_t kind = std::find_if(kinds_.begin(), kinds_.end(), is_alike) - kinds_.begin();
    if (kind == kinds_.size()) kinds_.push_back(cell);
    if (std::exchange(cells[i], kind) == kind) continue;
    changes.push_back(i);
    changes.push_back(kind);
  }
  return changes;
}

}  // namespace hornbeam::tools
