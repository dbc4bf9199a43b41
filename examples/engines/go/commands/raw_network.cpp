// `eval`: positions in, the network's outputs out.
#include <cmath>
#include <iostream>
#include <utility>

#include "engines/go/adapter.hpp"
#include "engines/go/diagram.hpp"
#include "engines/go/json_position.hpp"

namespace hornbeam::go_engine {
namespace {

/// NaN, which marks an illegal move, becomes null.
Json number_list(const std::vector<float>& numbers) {
  Json list = Json::array();
  for (const float number : numbers) {
    list.push_back(std::isnan(number) ? Json() : Json(tools::json_number(number)));
  }
  return list;
}

/// What the rules say of the position, whatever the network.
void add_state(Json& record, const go::Position& position) {
  std::vector<std::string> illegal;
  std::vector<std::string> legal_occupied;
  for (int i = 0; i < position.width() * position.height(); ++i) {
    const go::Move point = go::Move::at(i % position.width(), i / position.width());
    const bool is_empty = position.at(point) == go::Color::none;
    if (position.is_legal(point) == is_empty) continue;
    (is_empty ? illegal : legal_occupied).push_back(position.move_text(point));
  }
  const bool is_scored = position.game_over() && !position.no_result();
  record["board"] = board_rows(position);
  record["illegal"] = illegal;
  record["legal_occupied"] = legal_occupied;
  record["phase"] = position.phase();
  record["game_over"] = position.game_over();
  record["white_margin"] = is_scored ? Json(position.white_margin()) : Json();
}

void add_outputs(Json& record, const katago::Outputs& outputs) {
  const auto add = [&](const char* name, std::optional<float> value) {
    if (value) record[name] = tools::json_number(*value);
  };
  record["policy"] = number_list(outputs.policy);
  if (!outputs.policy_optimistic.empty())
    record["policy_optimistic"] = number_list(outputs.policy_optimistic);
  add("white_win", outputs.white_win);
  add("white_loss", outputs.white_loss);
  add("no_result", outputs.no_result);
  add("white_lead", outputs.white_lead);
  add("white_score_mean", outputs.white_score_mean);
  add("white_score_mean_sq", outputs.white_score_mean_sq);
  add("var_time_left", outputs.var_time_left);
  add("shortterm_winloss_error", outputs.shortterm_winloss_error);
  add("shortterm_score_error", outputs.shortterm_score_error);
  record["white_ownership"] = number_list(outputs.white_ownership);
}

class RawGoNetwork final : public tools::RawNetwork {
 public:
  explicit RawGoNetwork(const Options& options) : evaluators_(options) {
    if (!options.profile.empty()) options_.profile = options.profile;
  }

  void add(const Json& record) override {
    go::Position position = position_of(record);
    Json answer = Json::object();
    for (const char* key :
         {"id", "tags", "origin", "width", "height", "rules", "komi", "setup", "moves"}) {
      if (record.contains(key)) answer[key] = record[key];
    }
    answer["to_move"] = position.color_to_move() == go::Color::black ? "B" : "W";
    add_state(answer, position);
    if (evaluators_.network() != nullptr) {
      const katago::Features features = evaluators_.network()->features(position);
      answer["features"] = {{"spatial", features.spatial},
                            {"global", number_list(features.global)}};
    }
    positions_.push_back(std::move(position));
    answers_.push_back(std::move(answer));
  }

  std::vector<Json> evaluate() override {
    std::vector<Json> answers = std::exchange(answers_, {});
    const std::vector<go::Position> positions = std::exchange(positions_, {});
    const std::vector<katago::Outputs> outputs = evaluators_.outputs(positions, options_);
    for (std::size_t i = 0; i < answers.size(); ++i) {
      require_numbers(outputs[i]);
      add_outputs(answers[i], outputs[i]);
    }
    return answers;
  }

 private:
  Evaluators evaluators_;
  katago::EvaluatorOptions options_;
  std::vector<go::Position> positions_;
  std::vector<Json> answers_;
};

}  // namespace

std::unique_ptr<tools::RawNetwork> Adapter::raw_network(const tools::Settings& settings) const {
  Options options = options_;
  options.common = settings;
  return std::make_unique<RawGoNetwork>(options);
}

}  // namespace hornbeam::go_engine
