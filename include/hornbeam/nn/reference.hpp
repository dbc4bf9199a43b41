#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hornbeam/nn/backend.hpp"
#include "hornbeam/nn/reference/ops.hpp"

namespace hornbeam::nn {

namespace detail::reference {

class GraphSession final : public Session {
 public:
  GraphSession(const Program& program, const Graph& graph, std::size_t rows)
      : Session(program, rows), graph_(&graph), dependents_(graph.dependents()) {}

 private:
  void compute(std::size_t rows, OutputSet wanted, Team* /*team*/) override {
    for (std::size_t row = 0; row < rows; ++row) {
      std::vector<Matrix> values(graph_->nodes.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        const Node& node = graph_->nodes[i];
        if (dependents_[i] & wanted)
          values[i] = std::visit(Step{node, values, input(row)}, node.op);
      }
      for (int i = 0; i < std::ssize(graph_->outputs); ++i) {
        if (wanted & output_bit(i)) store(i, row, values[graph_->outputs[i]].data());
      }
    }
  }

  const Graph* graph_;
  std::vector<OutputSet> dependents_;
};

class GraphProgram final : public Program {
 public:
  explicit GraphProgram(Graph graph) : Program(graph.signature), graph_(std::move(graph)) {}

  [[nodiscard]] std::unique_ptr<Session> make_session(std::size_t rows) const override {
    return std::make_unique<GraphSession>(*this, graph_, rows);
  }
  [[nodiscard]] std::size_t batch_size(Board /*board*/) const override { return 1; }

 private:
  Graph graph_;
};

class GraphCompiler final : public Compiler {
 public:
  [[nodiscard]] std::string name() const override { return "reference"; }
  [[nodiscard]] std::shared_ptr<const Program> compile(Graph graph) const override {
    return std::make_shared<GraphProgram>(std::move(graph));
  }
};

}  // namespace detail::reference

/// Runs each layer as its definition reads, one position at a time, in double precision. It is
/// slow, and is there to judge the other back ends.
inline Backend reference_backend() {
  return Backend(std::make_shared<detail::reference::GraphCompiler>());
}

}  // namespace hornbeam::nn
