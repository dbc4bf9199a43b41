// Lc0's and KataGo's networks, written to a file by `export_onnx` and loaded again.
#include <algorithm>
#include <cmath>
#include <map>

#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/nets/katago/export.hpp"
#include "hornbeam/nets/lc0/evaluator.hpp"
#include "hornbeam/nets/lc0/export.hpp"
#include "hornbeam/nn/onnx.hpp"

#include "support/json_lines.hpp"
#include "support/precision_errors.hpp"
#include "support/random_lc0.hpp"
#include "unit/nets/katago/files.hpp"
#include "unit/nn/onnx/models.hpp"
#include "unit/nn/onnx/stand_in.hpp"

namespace onnx_test {
namespace {

template <class Network>
std::filesystem::path exported(const Scratch& folder, Network network,
                               nn::Precision precision = nn::Precision::fp32) {
  export_onnx(std::move(network), folder / "net.onnx", precision);
  return folder / "net.onnx";
}

/// The priors and values of a few positions, in one list.
std::vector<float> chess_outputs(const std::filesystem::path& path, const nn::Backend& backend) {
  const std::vector positions{position_after("4k3/8/8/8/8/8/1p2P3/4K3 b - - 7 40"),
                              position_after("r3k3/8/8/8/8/8/8/4K2R w Kq - 0 1", "h1h2 a8a3")};
  std::vector<float> all;
  for (const auto& found :
       evaluate<chess::Position>(lc0::Evaluator(lc0::load(path), backend), positions)) {
    all.insert(all.end(), found.priors.begin(), found.priors.end());
    all.insert(all.end(), {found.value.win_minus_loss, found.value.draw, found.value.moves_left});
  }
  return all;
}

std::string embedded_in_lc0(const Linear& model) {
  bench::Proto net;
  net[1].set(0x1C0, bench::Proto::Type::fixed32);
  net[4][2][1].set(1);
  net[4][2][3].set(5);
  net[11][1].bytes = model.bytes();
  net[11][2].set(static_cast<int>(model.input.type));
  net[11][3].bytes = model.input.name;
  net[11][6].bytes = model.outputs[0].name;
  net[11][4].bytes = model.outputs[1].name;
  return net.serialised();
}

/// The largest difference from the record for each kind of output.
struct Differences {
  void check(const std::string& kind, double found, const nlohmann::json& expected, double most) {
    if (expected.is_null()) return;
    const double error = std::abs(found - expected.get<double>());
    if (!(error < most)) FAIL(kind << " is " << found << ", not " << expected);
    worst[kind] = std::max(worst[kind], error);
  }
  void check(const std::string& kind, const std::vector<float>& found, const nlohmann::json& all) {
    REQUIRE(found.size() == all.size());
    for (std::size_t i = 0; i < found.size(); ++i) check(kind, found[i], all[i], 1e-4);
  }

  std::map<std::string, double> worst;
  std::size_t positions = 0;
};

/// At most `most`, spread evenly.
std::vector<nlohmann::json> sample(const std::string& name, std::size_t most) {
  const auto all = reference_lines(name + ".jsonl");
  std::vector<nlohmann::json> some(std::min(most, all.size()));
  for (std::size_t i = 0; i < some.size(); ++i)
    some[i] = all[(i + 1) * all.size() / some.size() - 1];
  return some;
}

void check_chess(const std::filesystem::path& path, const std::string& name, std::size_t most,
                 Differences& differences) {
  const auto records = sample("chess/expected/" + name, most);
  std::vector<chess::Position> positions(records.size());
  std::ranges::transform(records, positions.begin(), position_of);
  const lc0::Evaluator evaluator(lc0::load(path), nn::onnx_backend());
  const auto found = evaluate<chess::Position>(evaluator, positions);
  for (std::size_t p = 0; p < records.size(); ++p, ++differences.positions) {
    const auto& record = records[p];
    INFO(name << ": " << record["tag"]);
    const auto& policy =
        record[record.contains("policy_geometric") ? "policy_geometric" : "policy"];
    nlohmann::json ordered;
    for (const auto move : found[p].moves)
      ordered.push_back(policy.at(positions[p].move_text(move)));
    differences.check("chess policy", found[p].priors, ordered);
    const Wdl& value = found[p].value;
    differences.check("wdl", {value.win(), value.draw, value.loss()}, record["wdl"]);
    differences.check("moves left", value.moves_left, record["moves_left"], 0.01);
  }
}

void check_go(const std::string& file, std::size_t most, Differences& differences) {
  const Scratch folder;
  const auto path = exported(folder, katago::load(reference_file("go/nets/" + file)));
  const auto records = sample("go/expected/" + file.substr(0, file.find('.')), most);
  std::vector<go::Position> positions;
  std::ranges::transform(records, std::back_inserter(positions), go_games::recorded);
  const auto all = katago::Evaluator(katago::load(path), nn::onnx_backend()).outputs(positions);
  for (std::size_t p = 0; p < records.size(); ++p, ++differences.positions) {
    const auto field = [&](const char* name) { return records[p].value(name, nlohmann::json()); };
    INFO(file << ": " << field("id"));
    const katago::Outputs& found = all[p];
    differences.check("go policy", found.policy, field("policy"));
    differences.check("go policy", found.policy_optimistic, field("policy_optimistic"));
    differences.check("ownership", found.white_ownership, field("white_ownership"));
    differences.check("outcome", {found.white_win, found.white_loss, found.no_result},
                      {field("white_win"), field("white_loss"), field("no_result")});
    for (const auto& [name, value] : std::map<std::string, std::optional<float>>{
             {"white_lead", found.white_lead},
             {"white_score_mean", found.white_score_mean},
             {"var_time_left", found.var_time_left},
             {"shortterm_winloss_error", found.shortterm_winloss_error},
             {"shortterm_score_error", found.shortterm_score_error}}) {
      differences.check(name, value.value_or(NAN), field(name.c_str()), 0.005);
    }
  }
}

Differences check_recorded(std::size_t most) {
  Differences differences;
  const auto net = [](const std::string& name) {
    return reference_file("chess/nets/" + name.substr(0, name.find('.')) + ".pb.gz");
  };
  check_chess(net("rand-onnx-embedded"), "rand-onnx-embedded", SIZE_MAX, differences);
  const std::map<std::string, lc0::LoadOptions> chess_cases{
      {"maia-1100", {}},
      {"maia-1900", {}},
      {"meangirl-8", {}},
      {"rand-attn-pedense-multihead", {}},
      {"rand-attn-pedense-multihead.optimistic-q", {"optimistic", "q"}},
      {"rand-attn-pedense-multihead.soft-st", {"soft", "st"}},
      {"rand-attn-pemap", {}},
      {"rand-classical", {}},
      {"rand-onnx-embedded", {}},
      {"rand-se-attnpolicy-mish", {}},
      {"rand-se-canonical", {}},
      {"rand-se-canonical.transposed", {}},
      {"rand-se-encodings", {}}};
  for (const auto& [name, heads] : chess_cases) {
    const Scratch folder;
    check_chess(exported(folder, lc0::load(net(name), heads)), name, most, differences);
  }
  for (const char* file :
       {"g170-b6c96-s175395328-d26788732.bin.gz", "b7c96h3tfrs-test5-cnorm.bin.gz",
        "random-b4c64nbt-v15.bin.gz", "random-tiny-v10.txt.gz", "random-tiny-v17.bin.gz"}) {
    check_go(file, most, differences);
  }
  return differences;
}

/// A file exported in half precision: as the CPU provider runs it, with a GPU's rounding, and
/// converted back to single precision.
template <class Evaluator, class Load, class G>
void check_half_precision(Load load, const std::string& name, const std::vector<G>& positions) {
  const Scratch folder;
  const auto file = exported(folder, load(reference_file(name)), nn::Precision::fp16);
  const Evaluator exact(load(reference_file(name)), nn::onnx_backend());
  for (const std::string way : {"as it is", "rounded", "single"}) {
    const nn::Backend gpu = stand_in::backend(
        {.provider = nn::OnnxProvider::tensorrt, .precision = nn::Precision::fp16});
    stand_in::state.rounds = way == "rounded";
    const Evaluator tried(load(file), way == "single" ? nn::onnx_backend() : gpu);
    CHECK(tried.backend_name() == (way == "single" ? "onnx (cpu)" : "onnx (tensorrt, fp16)"));
    for (const bench::ErrorKind& kind : bench::precision_errors(tried, exact, positions)) {
      CAPTURE(name, way, kind.name, kind.usual(), kind.worst());
      CHECK(kind.within_limits());
    }
    CHECK(stand_in::state.warnings.empty());
  }
}

}  // namespace

TEST_CASE("an exported chess network gives what its original gives") {
  const Scratch folder;
  const bench::Lc0Shape shape{.attention = GENERATE(false, true), .input_format = 4};
  const auto source = folder.write("net.pb", bench::random_lc0(shape).serialised());
  const auto expected = chess_outputs(source, backends::exact_cpu());
  const auto file = exported(folder, lc0::load(source));
  CHECK(katago_files::distance(chess_outputs(file, nn::onnx_backend()), expected) < 1e-4);
  CHECK(katago_files::distance(chess_outputs(source, nn::onnx_backend()), expected) < 1e-4);
  CHECK_THROWS_WITH(chess_outputs(file, backends::exact_cpu()), mentions("Use the onnx back end"));
}

TEST_CASE("an exported Go network gives what its original gives, on mixed boards") {
  const Scratch folder;
  const auto content = katago_writer::content({.version = 17, .blocks = "Nlf", .metadata = true});
  const auto source = folder.write("net.bin", content);
  const std::vector positions{go_games::empty_board(9, "chinese"),
                              go_games::after(go_games::empty_board(5, "japanese"), "B2 C4")};
  const auto expected =
      katago::Evaluator(katago::load(source), backends::exact_cpu()).outputs(positions);
  const auto file = exported(folder, katago::load(source));
  const auto found = katago::Evaluator(katago::load(file), nn::onnx_backend()).outputs(positions);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    CHECK(katago_files::distance(found[i].policy, expected[i].policy) < 1e-5);
    CHECK(katago_files::distance(found[i].white_ownership, expected[i].white_ownership) < 1e-4);
    CHECK_THAT(found[i].white_lead, near(expected[i].white_lead, 0.005));
  }
  CHECK_THROWS_WITH(katago::Evaluator(katago::load(file), backends::exact_cpu()),
                    mentions("net.onnx: ") && mentions("Use the onnx back end"));
}

TEST_CASE("a model embedded in an Lc0 file runs in each of its three types") {
  const Scratch folder;
  const auto run = [&](const std::string& bytes) {
    return chess_outputs(folder.write("net", bytes), nn::onnx_backend());
  };
  const auto expected = run(with_metadata(chess_model().bytes(), "chess", {{"input_format", "1"}}));
  CHECK(std::abs(expected[0] - expected[1]) > 1e-3);
  for (const auto& [type, tolerance] :
       {std::pair{Element::float32, 1e-7}, {Element::float16, 1e-3}, {Element::bfloat16, 1e-2}}) {
    Linear model = chess_model(type);
    model.input.name = "an unusual name";
    CHECK(katago_files::distance(run(embedded_in_lc0(model)), expected) < tolerance);
    const auto file = exported(folder, lc0::load(folder / "net"));
    CHECK(katago_files::distance(chess_outputs(file, nn::onnx_backend()), expected) < tolerance);
  }
  Linear misfit = chess_model();
  misfit.input.dims[1] = 104;
  CHECK_THROWS_WITH(run(embedded_in_lc0(misfit)),
                    mentions("net: the model's input '/input/planes' has the shape [batch, 104, 8, "
                             "8], but [batch, 112, 8, 8] is needed"));
}

TEST_CASE("exported networks give their recorded outputs for a few positions", "[reference]") {
  CHECK(check_recorded(4).positions > 18 * 4);
}

TEST_CASE("chess networks in half precision are within KataGo's limits", "[reference]") {
  std::vector<chess::Position> positions;
  bench::add_positions(reference_file("chess/suites/pgn/nepomniachtchi-liren-game1.pgn"),
                       positions);
  REQUIRE(positions.size() > 90);
  for (const std::string name :
       {"maia-1100", "maia-1900", "meangirl-8", "rand-attn-pedense-multihead", "rand-attn-pemap",
        "rand-classical", "rand-onnx-embedded", "rand-se-attnpolicy-mish", "rand-se-canonical",
        "rand-se-encodings"}) {
    check_half_precision<lc0::Evaluator>([](const auto& path) { return lc0::load(path); },
                                         "chess/nets/" + name + ".pb.gz", positions);
  }
}

TEST_CASE("Go networks in half precision are within KataGo's limits", "[reference]") {
  for (const std::string file :
       {"g170-b6c96-s175395328-d26788732.bin.gz", "b7c96h3tfrs-test5-cnorm.bin.gz",
        "random-b4c64nbt-v15.bin.gz", "random-tiny-v10.txt.gz", "random-tiny-v17.bin.gz"}) {
    std::vector<go::Position> positions;
    std::ranges::transform(sample("go/expected/" + file.substr(0, file.find('.')), 16),
                           std::back_inserter(positions), go_games::recorded);
    check_half_precision<katago::Evaluator>(katago::load, "go/nets/" + file, positions);
  }
}

TEST_CASE("exported networks give all their recorded outputs", "[reference][.deep]") {
  const Differences differences = check_recorded(SIZE_MAX);
  WARN(differences.positions << " positions, within " << nlohmann::json(differences.worst));
}

}  // namespace onnx_test
