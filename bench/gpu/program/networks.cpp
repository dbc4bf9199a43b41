#include "networks.hpp"

#include <fstream>
#include <utility>
#include <variant>

#include "engines/common/backends/kernels.hpp"
#include "graph_writer.hpp"
#include "support/full_size.hpp"

namespace hornbeam::gpu_bench {
namespace {

using nn::detail::Board;
using nn::detail::Example;
using nn::detail::Graph;

void make_narrow(bench::Lc0Shape& shape) {
  shape.width = 64;
  shape.se_ratio = 8;
  shape.value_channels = 8;
  shape.heads = 2;
  shape.ffn_width = 96;
  shape.position_width = 2;
  shape.smolgen_channels = 8;
  shape.smolgen_width = 16;
}

void make_narrow(katago_writer::Design& design) {
  design.channels /= 8;
  design.head_channels = 8;
  design.pooled_channels = 8;
  if (design.heads > 2) design.channels = 128;  // Heads keep their depth of 32.
  design.heads = design.key_heads = 2;
}

Graph read_graph(const std::string& file, bool is_chess, Board board) {
  Graph graph = is_chess ? std::get<Graph>(lc0::detail::parts_of(lc0::load(file)).model)
                         : katago::load(file).contents().graph;
  graph.signature.input.board = board;
  return graph;
}

/// The planes as [row][point][plane], and the globals as [row][global].
Json inputs_of(std::vector<Example> examples) {
  std::vector<float> planes;
  std::vector<float> globals;
  for (Example& example : examples) {
    const nn::detail::Row row = nn::detail::row_of(example);
    for (int point = 0; point < row.board.points(); ++point) {
      for (int plane = 0; plane < std::ssize(row.scales); ++plane) {
        planes.push_back(row.test(plane, point) ? row.scales[plane] : 0);
      }
    }
    globals.insert(globals.end(), row.globals.begin(), row.globals.end());
  }
  return {{"rows", examples.size()}, {"planes", planes}, {"globals", globals}};
}

}  // namespace

void prepare(const std::string& file, const std::string& name, int blocks, bool narrow) {
  bench::NetworkShape shape = bench::full_size_shape(name, blocks);
  if (narrow) std::visit([](auto& each) { make_narrow(each); }, shape);
  bench::write_network(shape, file);

  const bool is_chess = std::holds_alternative<bench::Lc0Shape>(shape);
  const int side = is_chess ? 8 : narrow ? 7 : 19;
  Graph graph = read_graph(file, is_chess, {side, side});
  const std::vector<Example> examples = nn::detail::trial_examples(graph);
  Json facts{{"chess", is_chess},
             {"side", side},
             {"nodes", GraphWriter(file + ".weights").write(graph)},
             {"outputs", graph.outputs},
             {"inputs", inputs_of(examples)}};
  const auto exact = backends::cpu({.precision = nn::Precision::fp32}).compile(std::move(graph));
  facts["expected"] = nn::detail::run_examples(*exact->make_session(examples.size()), examples);
  if (!(std::ofstream(file + ".json") << facts << std::flush)) {
    throw Error(file + ".json: cannot be written");
  }
}

Network load(const std::string& file) {
  std::ifstream text(file + ".json");
  if (!text) throw Error(file + ".json: cannot be read. Write it with `gpu-bench prepare`.");
  const Json facts = Json::parse(text);
  Graph graph = read_graph(file, facts.at("chess"), {facts.at("side"), facts.at("side")});
  std::vector<Example> examples = nn::detail::trial_examples(graph);
  return {std::move(graph), std::move(examples), facts.at("expected")};
}

}  // namespace hornbeam::gpu_bench
