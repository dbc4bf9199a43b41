#include <cmath>

#include "support/json_lines.hpp"
#include "unit/nets/katago/files.hpp"

using namespace katago_files;

namespace {

const std::vector<std::string> recorded_networks{
    "g170-b6c96-s175395328-d26788732.bin.gz", "b7c96h3tfrs-test5-cnorm.bin.gz",
    "random-b4c64nbt-v15.bin.gz", "random-tiny-v10.txt.gz", "random-tiny-v17.bin.gz"};

std::vector<nlohmann::json> records_of(const std::string& network) {
  return reference_lines("go/expected/" + network.substr(0, network.find('.')) + ".jsonl");
}

std::vector<float> floats_of(const nlohmann::json& list) {
  std::vector<float> values;
  for (const auto& item : list)
    values.push_back(item.is_null() ? std::nanf("") : item.get<float>());
  return values;
}

void check_outputs(const katago::Outputs& found, const nlohmann::json& record) {
  INFO("position " << record["id"]);
  CHECK(distance(found.policy, floats_of(record["policy"])) < 1e-4);
  CHECK(distance(found.policy_optimistic,
                 floats_of(record.value("policy_optimistic", nlohmann::json()))) < 1e-4);
  CHECK(distance(found.white_ownership, floats_of(record["white_ownership"])) < 1e-4);
  const auto check = [&](const char* name, std::optional<float> value, double margin) {
    INFO(name);
    REQUIRE(value.has_value() == record.contains(name));
    if (value) CHECK_THAT(*value, near(record[name].get<double>(), margin));
  };
  check("white_win", found.white_win, 1e-4);
  check("white_loss", found.white_loss, 1e-4);
  check("no_result", found.no_result, 1e-4);
  check("white_lead", found.white_lead, 0.005);
  check("white_score_mean", found.white_score_mean, 0.005);
  check("white_score_mean_sq", found.white_score_mean_sq, 0.005 + 1e-4 * found.white_score_mean_sq);
  check("var_time_left", found.var_time_left, 0.005);
  check("shortterm_winloss_error", found.shortterm_winloss_error, 0.001);
  check("shortterm_score_error", found.shortterm_score_error, 0.005);
}

/// Checks the `count` smallest positions of each network, in batches of each size in `batches`.
void check_networks(const nn::Backend& backend, std::size_t count,
                    const std::vector<std::size_t>& batches) {
  for (const std::string& name : recorded_networks) {
    INFO(name);
    std::vector<nlohmann::json> records = records_of(name);
    if (count < records.size()) {
      std::ranges::sort(records, {}, [](const nlohmann::json& record) {
        return std::pair(record["policy"].size(), record["id"].get<int>());
      });
      records.resize(count);
    }
    std::vector<Position> positions;
    positions.reserve(records.size());
    for (const auto& record : records) positions.push_back(recorded(record));
    const katago::Evaluator evaluator{katago::load(reference_file("go/nets/" + name)), backend};
    for (const std::size_t rows : batches) {
      const std::vector<katago::Outputs> found = evaluator.outputs(positions, rows);
      for (std::size_t i = 0; i < records.size(); ++i) check_outputs(found[i], records[i]);
    }
  }
}

}  // namespace

TEST_CASE("input features are KataGo's", "[reference]") {
  const katago::Evaluator evaluator = random_evaluator();
  for (const auto& record : records_of(recorded_networks[0])) {
    INFO("position " << record["id"]);
    const katago::Features found = evaluator.features(recorded(record));
    CHECK(found.spatial == record["features"]["spatial"].get<std::vector<std::vector<int>>>());
    CHECK(distance(found.global, floats_of(record["features"]["global"])) < 1e-6);
  }
}

TEST_CASE("networks give KataGo's outputs on the CPU, alone and in mixed batches", "[reference]") {
  check_networks(backends::exact_cpu(), SIZE_MAX, {1, 13});
}

TEST_CASE("networks give KataGo's outputs on small boards on the reference back end",
          "[reference]") {
  check_networks(backends::reference(), 2, {2});
}

TEST_CASE("networks give all of KataGo's outputs on the reference back end", "[reference][.deep]") {
  check_networks(backends::reference(), SIZE_MAX, {8});
}
