// Writing and reading ONNX files, which needs no ONNX Runtime.
#include <cmath>
#include <cstdlib>

#include "hornbeam/nets/katago/export.hpp"
#include "hornbeam/nets/lc0/export.hpp"
#include "hornbeam/nn/builder.hpp"
#include "hornbeam/nn/onnx/elements.hpp"

#include "support/katago_writer.hpp"
#include "support/random_lc0.hpp"
#include "unit/nn/onnx/models.hpp"
#include "unit/nn/onnx/types.hpp"

namespace onnx_test {
namespace {

std::string exported_chess(const bench::Lc0Shape& shape = {},
                           nn::Precision precision = nn::Precision::fp32) {
  const Scratch folder;
  const auto source = folder.write("net.pb", bench::random_lc0(shape).serialised());
  lc0::export_onnx(lc0::load(source), folder / "net.onnx", precision);
  return detail::read_file(folder / "net.onnx");
}

std::string exported_go(const katago_writer::Design& design = {},
                        nn::Precision precision = nn::Precision::fp32) {
  const Scratch folder;
  const auto source = folder.write("net.bin", katago_writer::content(design));
  katago::export_onnx(katago::load(source), folder / "net.onnx", precision);
  return detail::read_file(folder / "net.onnx");
}

std::string chess_refusal(const std::string& bytes, const lc0::LoadOptions& options = {}) {
  const Scratch folder;
  return refusal([&] { lc0::load(folder.write("net.onnx", bytes), options); });
}

std::string go_refusal(const std::string& bytes) {
  const Scratch folder;
  return refusal([&] { katago::load(folder.write("net.onnx", bytes)); });
}

}  // namespace

TEST_CASE("an exported chess network has Lc0's tensors and names its input format") {
  const std::string model = exported_chess({.input_format = 4});
  const onnx::Ports ports = onnx::read_ports(model);
  CHECK(to_string(ports.inputs) == "'/input/planes' [batch, 112, 8, 8]");
  CHECK(to_string(ports.outputs) ==
        "'/output/policy' [batch, 1858], '/output/wdl' [batch, 3], '/output/mlh' [batch, 1]");
  const Scratch folder;
  lc0::Network again = lc0::load(folder.write("any name", model));
  CHECK(again.description() == "ONNX model, input format 4, WDL, moves left");
  lc0::export_onnx(std::move(again), folder / "twice.onnx");
  CHECK((detail::read_file(folder / "twice.onnx") == model));
}

TEST_CASE("an exported Go network has an open board size and keeps its header") {
  const katago_writer::Design design{.version = 17, .metadata = true, .pass_alive_flag = true};
  const std::string model = exported_go(design);
  CHECK(to_string(onnx::read_ports(model).inputs) ==
        "'planes' [batch, 22, ?, ?], 'globals' [batch, 211]");
  const Scratch folder;
  const auto original = katago::load(folder.write("net.bin", katago_writer::content(design)));
  const auto again = katago::load(folder.write("net.onnx", model));
  CHECK(again.description() == original.description());
  CHECK(again.is_human_style());
  CHECK(again.contents().model.pass_alive_as_if_suicide);
  CHECK(again.contents().model.multipliers.lead == original.contents().model.multipliers.lead);
}

TEST_CASE("a model for another game, or of a later version, is refused") {
  const std::string chess = exported_chess();
  const std::string go = exported_go();
  CHECK_THAT(go_refusal(chess), mentions("net.onnx: is an ONNX model for chess, not for go"));
  CHECK_THAT(chess_refusal(go), mentions("net.onnx: is an ONNX model for go, not for chess"));
  CHECK_THAT(go_refusal(chess_model().bytes()), mentions("must come from `export-onnx`"));
  const auto entry = [](const char* key, const char* text) { return entry_of(14, key, text); };
  CHECK_THAT(chess_refusal(chess + entry("hornbeam.version", "2")), mentions("in version 2"));
  CHECK_THAT(chess_refusal(chess + entry("hornbeam.input_format", "7")), mentions("format 7"));
  CHECK_THAT(chess_refusal(chess + entry("hornbeam.input_format", "x")), mentions("not a number"));
  CHECK_THAT(go_refusal(go + entry("hornbeam.model_version", "18")), mentions("from 8 to 17"));
  CHECK_THAT(go_refusal(go + entry("hornbeam.multiplier.lead", "nan")), mentions("lead"));
  CHECK_THAT(go_refusal(go + entry("hornbeam.policy_channels", "4")),
             mentions("'policy' has the shape [batch, 2, ?, ?], but [batch, 4, height, width]"));
  CHECK(go_refusal(go + entry("hornbeam.a_later_key", "1")) == "accepted");
}

TEST_CASE("a plain chess model must have Lc0's tensors") {
  Linear model = chess_model();
  CHECK(chess_refusal(model.bytes(), {.input_format = 1}) == "accepted");
  model.outputs[0].dims = {batch_dim, 4672};
  CHECK_THAT(chess_refusal(model.bytes()),
             mentions("'/output/policy' has the shape [batch, 4672], but [batch, 1858] is needed"));
  model.input.name = "x";
  CHECK_THAT(chess_refusal(model.bytes()),
             mentions("no input '/input/planes' [batch, 112, 8, 8]; it has 'x'"));
}

TEST_CASE("a chess model that states no input format is asked for one") {
  const std::string plain = chess_model().bytes();
  for (const std::string& model : {plain, with_metadata(plain, "chess", {})}) {
    CHECK_THAT(chess_refusal(model),
               mentions("net.onnx: ") && mentions("does not state") && mentions("--input-format"));
  }
  CHECK_THAT(chess_refusal(plain, {.input_format = 7}), mentions("format 7"));
  const Scratch folder;
  const auto file = folder.write("plain.onnx", plain);
  const auto hash = [&](int format) {
    return lc0::detail::parts_of(lc0::load(file, {.input_format = format})).info.hash;
  };
  CHECK(hash(1) == onnx::hash_bytes(plain));
  CHECK(hash(2) != hash(1));
  CHECK(hash(2) != hash(5));
  lc0::export_onnx(lc0::load(file, {.input_format = 5}), folder / "stated.onnx");
  CHECK_THAT(lc0::load(folder / "stated.onnx").description(), mentions("input format 5"));
}

TEST_CASE("an input format that contradicts the file's is refused") {
  const bench::Lc0Shape shape{.input_format = 4};
  for (const std::string& file : {exported_chess(shape), bench::random_lc0(shape).serialised()}) {
    CHECK(chess_refusal(file, {.input_format = 4}) == "accepted");
    CHECK_THAT(chess_refusal(file, {.input_format = 1}), mentions("format 4, but 1 was asked"));
  }
}

TEST_CASE("a damaged ONNX file is refused or read, and never worse") {
  const std::string model = exported_go({.blocks = ""});
  const Scratch folder;
  Random random(1);
  for (int i = 0; i < 150; ++i) {
    const std::string cut = model.substr(0, 1 + random.below(model.size() - 1));
    CHECK_THAT(refusal([&] { katago::load(folder.write("cut", cut)); }), mentions("cut: "));
    std::string altered = model;
    // Near the ends, where the structure is.
    const std::size_t at = random.below(200);
    altered[i % 2 == 0 ? at : model.size() - 1 - 4 * at] = static_cast<char>(random.below(256));
    CHECK_NOTHROW(refusal([&] { katago::load(folder.write("altered", altered)); }));
  }
}

TEST_CASE("weights in another file are read from the model's own folder only") {
  const Scratch folder;
  const std::string whole = chess_model().bytes();
  const auto read = [&](const std::string& location) {
    std::string data = "a header";
    const auto path = folder.write("net.onnx", with_external_data(whole, location, data));
    (void)folder.write("net.data", data);
    (void)folder.write("short.data", data.substr(0, data.size() - 1));
    detail::ByteReader file(path);
    return onnx::read_model(file, path);
  };
  CHECK((read("net.data") == whole));
  CHECK_THAT(refusal([&] { read("lost.data"); }), mentions("'lost.data', which is not beside it"));
  CHECK_THAT(refusal([&] { read("short.data"); }), mentions("are truncated"));
  CHECK_THAT(refusal([&] { read("../net.data"); }), mentions("outside its own folder"));
  CHECK_THAT(refusal([&] { read((folder / "net.data").string()); }), mentions("outside"));
}

TEST_CASE("an export in half precision has float16 products, and float32 norms, pools and ports") {
  const auto fp16 = nn::Precision::fp16;
  const katago_writer::Design rotary{.version = 17, .blocks = "aflf", .rms_tip = true};
  const katago_writer::Design nested{.blocks = "ognN"};
  for (const auto& [single, half] :
       {std::pair{exported_chess(), exported_chess({}, fp16)},
        {exported_chess({.attention = true}), exported_chess({.attention = true}, fp16)},
        {exported_go(rotary), exported_go(rotary, fp16)},
        {exported_go(nested), exported_go(nested, fp16)}}) {
    CHECK(operators_in(single, Element::float16).empty());
    auto halves = operators_in(half, Element::float16);
    auto singles = operators_in(half, Element::float32);
    CHECK(halves["Conv"] + halves["MatMul"] > 4);
    CHECK(singles["Conv"] + singles["MatMul"] > 4);  // The heads.
    for (const char* op : {"LayerNormalization", "Pow", "ReduceMean", "Sqrt", "Div", "ReduceSum",
                           "GlobalAveragePool", "Relu"}) {
      CAPTURE(op);
      CHECK(halves[op] == 0);
    }
    const onnx::Ports ports = onnx::read_ports(half);
    CHECK(ports.outputs.back().name == "hornbeam.overflow");
    for (const onnx::Port& port : ports.inputs) CHECK(port.type == Element::float32);
    for (const onnx::Port& port : ports.outputs) CHECK(port.type == Element::float32);
  }
}

TEST_CASE("a precision that an export cannot have is refused") {
  CHECK_THAT(refusal([] { exported_go({}, nn::Precision::int16); }), mentions("not in int16"));
  const Scratch folder;
  const auto heads_only = folder.write(
      "plain.onnx", with_metadata(chess_model().bytes(), "chess", {{"input_format", "1"}}));
  CHECK_THROWS_WITH(lc0::export_onnx(lc0::load(heads_only), folder / "out", nn::Precision::fp16),
                    mentions("plain.onnx: ") && mentions("product that all outputs share"));
}

TEST_CASE("a failed export leaves nothing behind") {
  const Scratch folder;
  const auto source = folder.write("net.pb", bench::random_lc0().serialised());
  const auto attempt = [&](const std::filesystem::path& to) {
    return refusal([&] { lc0::export_onnx(lc0::load(source), to); });
  };
  CHECK_THAT(attempt(folder / "missing/net.onnx"), mentions("net.onnx: cannot be written"));
  CHECK_THAT(attempt(source.parent_path()), mentions("Is a directory"));
  CHECK(std::distance(std::filesystem::directory_iterator(source.parent_path()), {}) == 1);
}

TEST_CASE("a network of over 2 GB is refused before anything is written") {
  using namespace nn::detail;
  GraphBuilder builder({.planes = 256, .board = {1, 1}});
  const Tensor x = builder.planes();
  builder.output("y", builder.conv("c", x, {3, 3}, 256, std::vector<float>(9 * 256 * 256)));
  Graph graph = std::move(builder).finish();
  for (int copy = 0; copy < 1000; ++copy) {  // They share their weights here, but not in a file.
    graph.nodes.push_back(graph.nodes.back());
    graph.nodes.back().inputs = {graph.outputs[0]++};
  }
  CHECK_THROWS_WITH(onnx_test::onnx::export_graph(graph), mentions("2252 MB") && mentions("2 GB"));
}

TEST_CASE("every 16-bit number survives conversion, and others round to the nearest even") {
  int wrong = 0;
  for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
    const float half = onnx::from_float16(bits);
    const float brain = onnx::from_bfloat16(bits);
    wrong += std::isnan(half) != ((bits & 0x7FFF) > 0x7C00);
    wrong += !std::isnan(half) && onnx::to_float16(half) != bits;
    wrong += !std::isnan(brain) && onnx::to_bfloat16(brain) != bits;
  }
  CHECK(wrong == 0);
  CHECK(onnx::from_float16(0x3C00) == 1);
  CHECK(onnx::from_float16(0x8001) == -0x1p-24f);
  CHECK(onnx::from_float16(onnx::to_float16(2049)) == 2048);
  CHECK(onnx::from_float16(onnx::to_float16(2051)) == 2052);
  CHECK(onnx::from_float16(onnx::to_float16(65519)) == 65504);
  CHECK(onnx::from_float16(onnx::to_float16(-65520)) == -INFINITY);
  CHECK(onnx::from_bfloat16(onnx::to_bfloat16(257)) == 256);
  CHECK(onnx::from_bfloat16(onnx::to_bfloat16(259)) == 260);
}

// For the `onnx` package's checker; see pytorch.py.
TEST_CASE("networks of every kind are exported", "[.export]") {
  const char* folder = std::getenv("HORNBEAM_ONNX_FOLDER");
  REQUIRE(folder != nullptr);
  const auto precision = GENERATE(nn::Precision::fp32, nn::Precision::fp16);
  const auto save = [&](const std::string& kind, const std::string& model) {
    const auto name =
        "export-" + kind + (precision == nn::Precision::fp16 ? "-fp16.onnx" : ".onnx");
    CHECK((std::ofstream(std::filesystem::path(folder) / name, std::ios::binary) << model).good());
  };
  save("se", exported_chess({}, precision));
  save("attention", exported_chess({.attention = true}, precision));
  save("nested", exported_go({.blocks = "ognN", .metadata = true}, precision));
  save("rotary", exported_go({.version = 17, .blocks = "aflf", .rms_tip = true}, precision));
}

}  // namespace onnx_test
