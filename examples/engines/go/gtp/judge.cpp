// The commands that judge the board: its score, its dead stones, and the raw network's view.
#include <algorithm>
#include <cmath>

#include "hornbeam/play/go/final_count.hpp"
#include "hornbeam/play/go/tree_ownership.hpp"

#include "engines/go/gtp/gtp.hpp"

namespace hornbeam::go_engine {
namespace {

/// A short search, to judge the board rather than to find a move. A player that is weakened to a
/// few visits must still count rightly, so it has limits of its own.
Report<go::Position> glance(Session& session, const go::Position& position, bool ownership) {
  const NetworkUse use = session.use_for(Purpose::count, position, position.color_to_move());
  return session.player_for(use, Purpose::count)
      .analyze(position, session.limits({.visits = 64, .seconds = 2}), {.ownership = ownership});
}

go::Count count(Session& session) {
  return go::final_count(session.game, [&](const go::Position& stones) {
    glance(session, stones, true);
    return go::tree_ownership(session.player->search().root(), stones.color_to_move()).mean;
  });
}

float final_margin(Session& session) {
  const go::Position& game = session.game;
  const float counted = count(session).white_margin;
  // With the button, it takes a third pass to end a game that both players think over.
  const std::vector<go::Turn> turns = game.history();
  const bool both_passed =
      turns.size() >= 2 && turns.back().move.is_pass() && turns[turns.size() - 2].move.is_pass();
  if (game.play_has_stopped() || both_passed) return counted;
  // While borders are open a count means little, so it is moved in whole points to the estimate.
  const float lead = go::Values::cross(glance(session, game, false).value, game.to_move(), 1).lead;
  const float gap = std::round(lead - counted);
  return std::abs(gap) <= 1 ? counted : counted + gap;
}

std::string final_score(Session& session, Words /*words*/) {
  const float margin = final_margin(session);
  return margin == 0 ? "0" : fmt::format("{}+{:.1f}", margin > 0 ? 'W' : 'B', std::abs(margin));
}

std::string final_status_list(Session& session, Words words) {
  const std::size_t status = tools::parse_choice(words[0], {"alive", "seki", "dead"});
  const go::Position& game = session.game;
  const go::Count counted = count(session);
  std::vector<std::string> names;
  for (int i = 0; i < game.width() * game.height(); ++i) {
    const go::Move point = go::Move::at(i % game.width(), i / game.width());
    const auto among = [&](const auto& stones) { return std::ranges::count(stones, point) > 0; };
    const std::size_t found = among(counted.dead) ? 2 : among(counted.seki) ? 1 : 0;
    if (game.at(point) != go::Color::none && found == status)
      names.push_back(game.move_text(point));
  }
  return tools::join(names);
}

std::string raw_text(const katago::Outputs& outputs, int symmetry, int width, bool of_human) {
  std::string text = "symmetry " + std::to_string(symmetry);
  const auto add = [&](const char* name, std::optional<float> value, int decimals) {
    text += fmt::format("\n{} {:.{}f}", name, value.value_or(-1), decimals);
  };
  const auto add_board = [&](const char* name, const std::vector<float>& values) {
    text += "\n" + std::string(name);
    for (std::size_t i = 0; i < outputs.white_ownership.size(); ++i) {
      text += i % width == 0 ? "\n" : " ";
      text += std::isnan(values[i]) ? "NAN" : fmt::format("{:.6f}", values[i]);
    }
  };
  add("whiteWin", outputs.white_win, 6);
  add("whiteLoss", outputs.white_loss, 6);
  add("noResult", outputs.no_result, 6);
  if (!of_human) add("whiteLead", outputs.white_lead, 3);
  add(of_human ? "whiteScore" : "whiteScoreSelfplay", outputs.white_score_mean, 3);
  add(of_human ? "whiteScoreSq" : "whiteScoreSelfplaySq", outputs.white_score_mean_sq, 3);
  if (!of_human) add("varTimeLeft", outputs.var_time_left, 3);
  add("shorttermWinlossError", outputs.shortterm_winloss_error, 3);
  add("shorttermScoreError", outputs.shortterm_score_error, 3);
  add_board("policy", outputs.policy);
  add("policyPass", outputs.policy.back(), 6);
  add_board("whiteOwnership", outputs.white_ownership);
  return text;
}

void require_human(const Session& session) {
  const katago::Evaluator* human = session.evaluators->human_network();
  if (human == nullptr) throw Error("there is no human model; give one with -human-model");
  if (human->is_human_style() && session.options.profile.empty())
    throw Error("humanSLProfile is not set");
}

template <bool of_human>
std::string raw_nn(Session& session, Words words) {
  if (of_human) require_human(session);
  const go::Position position = game_for(session, optional_color(session, words));
  if (words.empty() || words.size() > 2)
    throw Error("syntax error: expected a symmetry from 0 to 7, or all");
  const katago::EvaluatorOptions played =
      session.options.network_for(Purpose::analysis, position.color_to_move());
  katago::EvaluatorOptions raw{.root_optimism = played.root_optimism,
                               .playout_doubling_advantage = played.playout_doubling_advantage,
                               .advantaged = played.advantaged,
                               .profile = played.profile};
  if (words.size() == 2) raw.root_optimism = static_cast<float>(tools::parse_real(words[1], 0, 1));
  const bool all = tools::lower_case(words[0]) == "all";
  const int first = all ? 0 : static_cast<int>(tools::parse_integer(words[0], 0, 7));
  std::vector<std::string> blocks;
  for (raw.symmetry = first; raw.symmetry <= (all ? 7 : first); ++raw.symmetry) {
    const auto outputs = session.evaluators->outputs({&position, 1}, raw, of_human);
    blocks.push_back(raw_text(outputs[0], raw.symmetry, position.width(), of_human));
  }
  return tools::join(blocks, "\n");
}

/// Lines of `type/label/command`.
constexpr std::string_view gogui_menu =
    "string/Final Score/final_score\n"
    "plist/Dead Stones/final_status_list dead\n"
    "string/Raw Network/kata-raw-nn 0\n"
    "string/Searched Moves/debug_moves\n"
    "string/Rules/kata-get-rules\n"
    "none/Clear Cache/clear_cache";

}  // namespace

std::vector<GtpCommand> judging_commands() {
  return {
      {"final_score", "", 0, 0, final_score},
      {"final_status_list", "alive, seki or dead", 1, 1, final_status_list},
      {"kata-raw-nn", "[COLOUR] SYMMETRY [OPTIMISM]", 1, 3, raw_nn<false>},
      {"kata-raw-human-nn", "[COLOUR] SYMMETRY", 1, 2, raw_nn<true>},
      {"gogui-analyze_commands", "", 0, 0, [](Session&, Words) { return std::string(gogui_menu); }},
  };
}

}  // namespace hornbeam::go_engine
