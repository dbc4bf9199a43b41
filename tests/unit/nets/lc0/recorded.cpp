#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/nets/lc0/evaluator.hpp"

#include "helpers.hpp"
#include "support/backends.hpp"
#include "support/json_lines.hpp"

namespace recorded {

using namespace hornbeam;

struct Case {
  std::string network;
  std::string suffix{};
  lc0::LoadOptions heads{};
};

std::vector<Case> cases() {
  return {{"maia-1900"},
          {"maia-1100"},
          {"meangirl-8"},
          {"rand-classical"},
          {"rand-se-encodings"},
          {"rand-se-canonical"},
          {"rand-se-canonical", ".transposed"},
          {"rand-se-attnpolicy-mish"},
          {"rand-attn-pemap"},
          {"rand-attn-pedense-multihead"},
          {"rand-attn-pedense-multihead", ".optimistic-q", {"optimistic", "q"}},
          {"rand-attn-pedense-multihead", ".soft-st", {"soft", "st"}}};
}

/// The largest differences from Lc0's outputs.
struct Errors {
  double policy = 0;
  double wdl = 0;
  double moves_left = 0;

  void add(const nlohmann::json& record, const chess::Position& position,
           const Evaluation<chess::Position>& found) {
    const auto widen = [](double& error, double value, const nlohmann::json& expected) {
      error = std::max(error, std::abs(value - expected.get<double>()));
    };
    const auto& priors =
        record[record.contains("policy_geometric") ? "policy_geometric" : "policy"];
    REQUIRE(found.moves.size() == priors.size());
    for (std::size_t i = 0; i < found.moves.size(); ++i) {
      widen(policy, found.priors[i], priors.at(position.move_text(found.moves[i])));
    }
    widen(wdl, found.value.win(), record["wdl"][0]);
    widen(wdl, found.value.draw, record["wdl"][1]);
    widen(wdl, found.value.loss(), record["wdl"][2]);
    const auto& plies = record["moves_left"];
    widen(moves_left, found.value.moves_left, plies.is_null() ? nlohmann::json(0) : plies);
  }
};

/// Checks at most `most` positions of each file, spread evenly, and returns the largest errors.
Errors check_networks(const nn::Backend& backend, std::size_t most) {
  Errors worst;
  for (const auto& [network, suffix, heads] : cases()) {
    const lc0::Evaluator evaluator(
        lc0::load(reference_file("chess/nets/" + network + ".pb.gz"), heads), backend);
    const std::string name = network + suffix;
    const auto records = reference_lines("chess/expected/" + name + ".jsonl");
    const std::size_t count = std::min(most, records.size());
    const auto record = [&](std::size_t i) {
      return records[(i + 1) * records.size() / count - 1];
    };
    std::vector<chess::Position> positions(count);
    for (std::size_t i = 0; i < count; ++i) positions[i] = position_of(record(i));
    const auto found = evaluate<chess::Position>(evaluator, positions);
    for (std::size_t i = 0; i < count; ++i) {
      INFO(name << ": " << record(i)["tag"] << ", " << to_fen(positions[i]));
      Errors errors;
      errors.add(record(i), positions[i], found[i]);
      worst.add(record(i), positions[i], found[i]);
      REQUIRE(errors.policy < 1e-4);
      REQUIRE(errors.wdl < 1e-4);
      REQUIRE(errors.moves_left < 0.01);
    }
  }
  return worst;
}

constexpr std::size_t all = 1000;

TEST_CASE("the CPU back end gives Lc0's outputs", "[reference]") {
  check_networks(backends::exact_cpu(), all);
}

TEST_CASE("the reference back end gives Lc0's outputs for a few positions", "[reference]") {
  check_networks(backends::reference(), 2);
}

TEST_CASE("both back ends give Lc0's outputs for all positions", "[reference][.deep]") {
  for (const nn::Backend& backend : {backends::reference(), backends::exact_cpu()}) {
    const Errors worst = check_networks(backend, all);
    WARN(backend.name() << ": policy within " << worst.policy << ", WDL within " << worst.wdl
                        << ", moves left within " << worst.moves_left);
  }
}

void check_planes(const nlohmann::json& record) {
  const std::map<std::string, lc0::HistoryFill> fills{{"no", lc0::HistoryFill::no},
                                                      {"fen_only", lc0::HistoryFill::fen_only},
                                                      {"always", lc0::HistoryFill::always}};
  const chess::Position position = position_of(record);
  std::array<chess::Bitboard, 112> planes{};
  const auto [frame, clock] =
      lc0::detail::encode(position, lc0::detail::input_format(record["input_format"].get<int>()),
                          fills.at(record["history_fill"].get<std::string>()), planes);
  CHECK(frame.transform == record["transform"].get<int>());
  for (int i = 0; i < 112; ++i) {
    INFO("plane " << i);
    REQUIRE(planes[i] == std::stoull(record["masks"][i].get<std::string>(), nullptr, 16));
    REQUIRE((i == lc0::detail::clock_plane ? clock : 1) == record["values"][i].get<float>());
  }
  if (!record.contains("policy_index")) return;
  for (const auto& item : record["policy_index"].items()) {
    REQUIRE(frame.index_of(parse_move(position, item.key())) == item.value().get<int>());
  }
}

TEST_CASE("the planes and move indices are Lc0's in every input format", "[reference]") {
  for (const std::string format : {"1", "2", "3", "4", "5", "132", "133"}) {
    for (const auto& record :
         reference_lines("chess/expected/planes-format-" + format + ".jsonl")) {
      INFO("format " << format << ": " << record["tag"] << ", " << record["history_fill"]);
      check_planes(record);
    }
  }
}

TEST_CASE("an embedded ONNX model is loaded but left to its own back end", "[reference]") {
  const lc0::Network network = lc0::load(reference_file("chess/nets/rand-onnx-embedded.pb.gz"));
  CHECK(network.description() == "embedded ONNX model, input format 1, WDL, moves left");
  CHECK_THROWS_WITH(lc0::Evaluator(network, backends::exact_cpu()),
                    mentions("rand-onnx-embedded.pb.gz") && mentions("onnx back end"));
}

TEST_CASE("real networks for Go are named as such", "[reference]") {
  REQUIRE_FALSE(std::filesystem::is_empty(reference_file("go/nets")));
  for (const auto& entry : std::filesystem::directory_iterator(reference_file("go/nets"))) {
    CHECK_THROWS_WITH(lc0::load(entry.path()), mentions("is a KataGo (Go) network"));
  }
}

}  // namespace recorded
