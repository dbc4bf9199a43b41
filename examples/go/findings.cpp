#include "go/findings.hpp"

#include <algorithm>
#include <cmath>

#include "hornbeam/play/go/tree_ownership.hpp"

namespace hornbeam::go_engine {
namespace {

using Node = NodeView<go::Position>;

/// Adding zero turns -0 into 0.
double six_decimals(double number) { return std::round(number * 1e6) / 1e6 + 0.0; }

std::optional<Node> child_of(const std::optional<Node>& node, go::Move move) {
  if (!node) return std::nullopt;
  for (const Node& child : node->children()) {
    if (child.move() == move) return child;
  }
  return std::nullopt;
}

class Describer {
 public:
  Describer(const Search& search, const Wanted& wanted, const Options& options)
      : search_(search),
        wanted_(wanted),
        lcb_(options.player_options().lcb),
        line_length_(options.line_length + 1),
        viewer_(viewer_of(options.perspective, search.position().color_to_move())) {}

  [[nodiscard]] Json move(const MoveReport<go::Position>& move, std::size_t order) const {
    const go::Value value = seen(move.value);
    const double sign = viewer_ == search_.position().color_to_move() ? 1 : -1;
    const double doubt =
        sign * (move.utility - lower_confidence_bound(move, value.utility_sq, lcb_));
    Json info{{"move", search_.position().move_text(move.move)},
              {"visits", move.visits},
              {"edgeVisits", move.visits},
              {"utility", six_decimals(value.utility)},
              {"winrate", six_decimals(value.winrate())},
              {"scoreMean", six_decimals(value.lead)},
              {"scoreStdev", six_decimals(value.score_stdev())},
              {"scoreLead", six_decimals(value.lead)},
              {"scoreSelfplay", six_decimals(value.score_mean)},
              {"prior", tools::json_number(move.prior)},
              {"lcb", six_decimals(value.winrate() - doubt / (2 * lcb_.utility_radius))},
              {"utilityLcb", six_decimals(value.utility - doubt)},
              {"weight", move.visits},
              {"edgeWeight", move.visits},
              {"playSelectionValue", move.visits}};
    if (wanted_.no_result) info["noResultValue"] = six_decimals(value.no_result);
    info["order"] = order;
    add_line(info, move.line);
    if (!wanted_.moves_ownership && !wanted_.moves_ownership_stdev) return info;
    const std::optional<Node> child = child_of(search_.root(), move.move);
    add_ownership(info, child && !child->payload().empty() ? *child : search_.root(),
                  wanted_.moves_ownership, wanted_.moves_ownership_stdev);
    return info;
  }

  [[nodiscard]] Json root(const Report<go::Position>& report) const {
    const go::Value value = seen(report.value);
    return {{"visits", report.visits},
            {"utility", six_decimals(value.utility)},
            {"winrate", six_decimals(value.winrate())},
            {"scoreMean", six_decimals(value.lead)},
            {"scoreStdev", six_decimals(value.score_stdev())},
            {"scoreLead", six_decimals(value.lead)},
            {"scoreSelfplay", six_decimals(value.score_mean)},
            {"weight", report.visits}};
  }

  void add_ownership(Json& info, const Node& node, bool mean, bool stdev) const {
    if (!mean && !stdev) return;
    const go::TreeOwnership ownership = go::tree_ownership(node, viewer_);
    if (mean) info["ownership"] = rounded(ownership.mean);
    if (stdev) info["ownershipStdev"] = rounded(ownership.stdev);
  }

 private:
  [[nodiscard]] go::Value seen(const go::Value& value) const {
    return go::Values::cross(value, search_.position().to_move(), go::detail::side(viewer_));
  }

  void add_line(Json& info, const std::vector<go::Move>& line) const {
    Json moves = Json::array();
    Json visits = Json::array();
    std::optional<Node> node;
    if (wanted_.line_visits || wanted_.line_edge_visits) node = search_.root();
    for (std::size_t i = 0; i < std::min(line.size(), line_length_); ++i) {
      moves.push_back(search_.position().move_text(line[i]));
      node = child_of(node, line[i]);
      visits.push_back(node ? node->visits() : 0);
    }
    info["pv"] = std::move(moves);
    if (wanted_.line_visits) info["pvVisits"] = visits;
    if (wanted_.line_edge_visits) info["pvEdgeVisits"] = visits;
  }

  const Search& search_;
  const Wanted& wanted_;
  LcbOptions lcb_;
  std::size_t line_length_;
  go::Color viewer_;
};

/// With no exponents, which some clients cannot read.
void append_words(std::string& line, const Json& value) {
  if (value.is_array()) {
    for (const Json& item : value) append_words(line, item);
  } else if (value.is_string()) {
    line += " " + value.get<std::string>();
  } else {
    line +=
        " " + (value.is_number_float() ? fmt::format("{:.6f}", value.get<double>()) : value.dump());
  }
}

void append_pair(std::string& line, const std::string& key, const Json& value) {
  line += " " + key;
  append_words(line, value);
}

}  // namespace

go::Color viewer_of(Perspective perspective, go::Color to_move) {
  if (perspective == Perspective::side_to_move) return to_move;
  return perspective == Perspective::black ? go::Color::black : go::Color::white;
}

Json rounded(const std::vector<float>& numbers) {
  Json list = Json::array();
  for (const float number : numbers) list.push_back(six_decimals(number));
  return list;
}

Json findings(const Search& search, const Report<go::Position>& report, const Wanted& wanted,
              const Options& options) {
  const Describer describe(search, wanted, options);
  Json moves = Json::array();
  for (const MoveReport<go::Position>& move : report.moves) {
    if (moves.size() >= wanted.most_moves) break;
    if (move.visits > 0 || moves.size() < wanted.least_moves) {
      moves.push_back(describe.move(move, moves.size()));
    }
  }
  Json all = Json::object();
  all["moveInfos"] = std::move(moves);
  if (wanted.root) all["rootInfo"] = describe.root(report);
  describe.add_ownership(all, search.root(), wanted.ownership, wanted.ownership_stdev);
  return all;
}

std::string kata_line(const Json& findings) {
  std::string line;
  for (const Json& move : findings.at("moveInfos")) {
    line += " info";
    for (const auto& [key, value] : move.items()) {
      if (key == "edgeWeight" || key == "playSelectionValue") continue;
      append_pair(line, key.starts_with("ownership") ? "movesO" + key.substr(1) : key, value);
    }
  }
  if (findings.contains("rootInfo")) {
    line += " rootInfo";
    for (const auto& [key, value] : findings["rootInfo"].items()) append_pair(line, key, value);
  }
  for (const char* key : {"ownership", "ownershipStdev"}) {
    if (findings.contains(key)) append_pair(line, key, findings[key]);
  }
  return std::string(tools::trim(line));
}

std::string lz_line(const Json& findings) {
  std::string line;
  for (const Json& move : findings.at("moveInfos")) {
    line += " info";
    for (const char* key : {"move", "visits"}) append_pair(line, key, move[key]);
    for (const char* key : {"winrate", "prior", "lcb"}) {
      append_pair(line, key, std::lround(1e4 * std::clamp(move[key].get<double>(), 0.0, 1.0)));
    }
    for (const char* key : {"order", "pv"}) append_pair(line, key, move[key]);
  }
  return std::string(tools::trim(line));
}

}  // namespace hornbeam::go_engine
