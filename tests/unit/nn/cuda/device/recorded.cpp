// Lc0's and KataGo's own outputs, through the evaluators that a search uses.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <sstream>

#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/nets/katago/evaluator.hpp"
#include "hornbeam/nets/lc0/evaluator.hpp"

#include "../../../../../bench/support/precision_errors.hpp"
#include "support/json_lines.hpp"
#include "unit/games/go/games.hpp"
#include "unit/nets/lc0/helpers.hpp"
#include "unit/nn/cuda/device/rig.hpp"

namespace cuda_test {
namespace {

namespace chess = hornbeam::chess;
namespace go = hornbeam::go;
namespace katago = hornbeam::katago;
namespace lc0 = hornbeam::lc0;
using Records = std::vector<nlohmann::json>;

/// The largest differences from the records.
struct Misses {
  double probability = 0;                     ///< Ownership too.
  double amount = 0;                          ///< Lead, score and moves left.
  hornbeam::bench::PrecisionErrors errors{};  ///< As KataGo measures them, against the CPU.

  static void widen(double& miss, double value, const nlohmann::json& expected) {
    miss =
        std::isfinite(value) ? std::max(miss, std::abs(value - expected.get<double>())) : INFINITY;
  }
};

Misses chess_misses(const std::filesystem::path& file, const Records& records,
                    const Backend& backend) {
  std::vector<chess::Position> positions;
  for (const auto& record : records) positions.push_back(position_of(record));
  const auto evaluate = [&](const Backend& on) {
    return hornbeam::evaluate<chess::Position>(lc0::Evaluator(lc0::load(file), on), positions);
  };
  const auto found = evaluate(backend);
  Misses misses{.errors = hornbeam::bench::precision_errors(
                    found, evaluate(hornbeam::backends::exact_cpu()))};
  for (std::size_t i = 0; i < records.size(); ++i) {
    const nlohmann::json& record = records[i];
    for (std::size_t move = 0; move < found[i].moves.size(); ++move) {
      Misses::widen(misses.probability, found[i].priors[move],
                    record["policy"].at(positions[i].move_text(found[i].moves[move])));
    }
    Misses::widen(misses.probability, found[i].value.win(), record["wdl"][0]);
    Misses::widen(misses.probability, found[i].value.draw, record["wdl"][1]);
    Misses::widen(misses.probability, found[i].value.loss(), record["wdl"][2]);
    if (record["moves_left"].is_null()) continue;
    Misses::widen(misses.amount, found[i].value.moves_left, record["moves_left"]);
  }
  return misses;
}

/// The priors come from the device's softmax, and the rest from the whole outputs.
Misses go_misses(const std::filesystem::path& file, const Records& records,
                 const Backend& backend) {
  std::vector<go::Position> positions;
  for (const auto& record : records) positions.push_back(go_games::recorded(record));
  const katago::Evaluator evaluator(katago::load(file), backend);
  const bool optimistic = records[0].contains("policy_optimistic");
  const auto evaluate = [&](const katago::Evaluator& with) {
    return hornbeam::evaluate<go::Position>(with.with({.root_optimism = optimistic ? 1.0f : 0.0f}),
                                            positions);
  };
  const auto searched = evaluate(evaluator);
  const auto exact =
      evaluate(katago::Evaluator(katago::load(file), hornbeam::backends::exact_cpu()));
  const auto found = evaluator.outputs(positions);
  Misses misses{.errors = hornbeam::bench::precision_errors(searched, exact)};
  for (std::size_t i = 0; i < records.size(); ++i) {
    const nlohmann::json& record = records[i];
    for (std::size_t move = 0; move < searched[i].moves.size(); ++move) {
      const int index = searched[i].moves[move].index(positions[i].width(), positions[i].height());
      Misses::widen(misses.probability, found[i].policy[index], record["policy"][index]);
      Misses::widen(misses.probability, searched[i].priors[move],
                    record[optimistic ? "policy_optimistic" : "policy"][index]);
    }
    for (std::size_t point = 0; point < record["white_ownership"].size(); ++point) {
      Misses::widen(misses.probability, found[i].white_ownership.at(point),
                    record["white_ownership"][point]);
    }
    Misses::widen(misses.probability, found[i].white_win, record["white_win"]);
    Misses::widen(misses.probability, found[i].white_loss, record["white_loss"]);
    Misses::widen(misses.probability, found[i].no_result, record["no_result"]);
    Misses::widen(misses.amount, found[i].white_lead, record["white_lead"]);
    Misses::widen(misses.amount, found[i].white_score_mean, record["white_score_mean"]);
  }
  return misses;
}

/// The largest board and the `count - 1` smallest, which keeps a mixed batch cheap.
Records some_records(const std::string& file, std::size_t count) {
  Records records = reference_lines(file);
  if (records.size() <= count) return records;
  const auto points = [](const nlohmann::json& record) {
    return record.value("width", 0) * record.value("height", 0);
  };
  std::multimap<int, nlohmann::json> by_size;
  for (const auto& record : records) by_size.emplace(points(record), record);
  records.clear();
  for (const auto& [size, record] : by_size) records.push_back(record);
  records.erase(records.begin() + static_cast<long>(count) - 1, records.end() - 1);
  return records;
}

void check_recorded(const std::string& game, std::size_t count, bool report) {
  const std::string expected = game + "/expected/";
  int networks = 0;
  for (const auto& entry : std::filesystem::directory_iterator(reference_file(game + "/nets"))) {
    const std::string name = entry.path().stem().stem().string();
    if (name == "rand-onnx-embedded") continue;
    const Records records = some_records(expected + name + ".jsonl", count);
    for (const std::string mode : {"fp32", "fp16", "half sums"}) {
      CAPTURE(name, mode);
      Rig rig;
      Design design = usual;
      design.half_sums = mode == "half sums";
      const Backend backend =
          rig.backend(mode == "fp32" ? Precision::fp32 : Precision::fp16, design);
      const Misses misses = (game == "go" ? go_misses : chess_misses)(entry, records, backend);
      CHECK(misses.probability < (mode == "fp32" ? 1e-4 : mode == "fp16" ? 1e-2 : 2.5e-2));
      CHECK(misses.amount < (mode == "fp32" ? 0.005 : mode == "fp16" ? 0.5 : 1));
      CHECK(rig.warnings.empty());
      std::ostringstream worst;
      for (const hornbeam::bench::ErrorKind& kind : misses.errors) {
        CAPTURE(kind.name, kind.usual(), kind.worst());
        CHECK(kind.within_limits());
        worst << "; " << kind.name << ": " << kind.worst();
      }
      if (report) WARN("within " << misses.probability << " and " << misses.amount << worst.str());
    }
    ++networks;
  }
  CHECK(networks >= 5);
}

}  // namespace

TEST_CASE("every network gives its recorded outputs for a few positions", "[reference]") {
  check_recorded("chess", 4, false);
  check_recorded("go", 3, false);
}

TEST_CASE("every network gives its recorded outputs for all positions", "[reference][.deep]") {
  check_recorded("chess", SIZE_MAX, true);
  check_recorded("go", SIZE_MAX, true);
}

TEST_CASE("trained networks pass the check at load, and on GeForce the trial of half sums",
          "[reference]") {
  Rig rig;
#ifdef HORNBEAM_EMULATED_GPU
  settings().gpus[0].name = "GeForce";
#endif
  const Backend backend = cuda_backend(rig.options());
  for (const std::string& name :
       {lc0::Evaluator(lc0::load(reference_file("chess/nets/maia-1900.pb.gz")), backend)
            .backend_name(),
        katago::Evaluator(
            katago::load(reference_file("go/nets/g170-b6c96-s175395328-d26788732.bin.gz")), backend)
            .backend_name()}) {
    CAPTURE(name);
    CHECK(name.ends_with("half sums)") == (name.find("GeForce") != std::string::npos));
  }
  CHECK(rig.warnings.empty());
}

TEST_CASE("priors from the device follow the temperature, symmetry and optimism", "[reference]") {
  Rig rig;
  const auto agree = [&]<class G>(const std::vector<G>& positions, auto load) {
    const auto got = hornbeam::evaluate<G>(load(rig.backend(Precision::fp32)), positions);
    const auto expected = hornbeam::evaluate<G>(load(hornbeam::backends::exact_cpu()), positions);
    for (std::size_t i = 0; i < got.size(); ++i) {
      CHECK(error_of(got[i].priors, expected[i].priors) < 1e-5);
    }
  };
  agree(std::vector{chess::Position()}, [](const Backend& backend) {
    return lc0::Evaluator(lc0::load(reference_file("chess/nets/meangirl-8.pb.gz")), backend,
                          {.policy_temperature = 1.359f});
  });
  katago::EvaluatorOptions options;
  options.policy_temperature = 0.8f;
  options.root_optimism = 0.3f;
  options.symmetry = 5;
  options.passing_hacks = true;
  std::vector<go::Position> positions;
  for (const auto& record : reference_lines("go/expected/random-tiny-v17.jsonl")) {
    if (record["policy"].size() < 200) positions.push_back(go_games::recorded(record));
  }
  REQUIRE(positions.size() > 1);
  agree(positions, [&](const Backend& backend) {
    return katago::Evaluator(katago::load(reference_file("go/nets/random-tiny-v17.bin.gz")),
                             backend, options);
  });
}

}  // namespace cuda_test
