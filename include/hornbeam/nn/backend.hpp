#pragma once

#include <memory>
#include <string>
#include <utility>

#include "hornbeam/core/error.hpp"
#include "hornbeam/nn/graph.hpp"
#include "hornbeam/nn/session.hpp"

namespace hornbeam::nn {

namespace detail {

/// What a back end implements, together with its Program and Session.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// Such as "reference" or "cpu (avx2)".
  [[nodiscard]] virtual std::string name() const = 0;

  /// Drops each of the graph's weights once it is packed, so that a large network is never held
  /// twice.
  [[nodiscard]] virtual std::shared_ptr<const Program> compile(Graph graph) const = 0;

  [[nodiscard]] virtual std::shared_ptr<const Program> compile_onnx(OnnxModel&& /*model*/) const {
    throw Error("the network is an ONNX model, which the " + name() +
                " back end cannot run. Use the onnx back end.");
  }
};

}  // namespace detail

/// Where and how networks run. Made by `cpu_backend` (nn/cpu.hpp), `reference_backend`
/// (nn/reference.hpp) and their kin, and passed to whatever loads a network. Code that only takes
/// one compiles no kernels. Copies are cheap, and safe to use from many threads.
class Backend {
 public:
  explicit Backend(std::shared_ptr<const detail::Compiler> compiler)
      : compiler_(std::move(compiler)) {}

  /// For logs and reports, such as "cpu (avx2)".
  [[nodiscard]] std::string name() const { return compiler_->name(); }

  /// The same, with what it chose for that network, such as "cpu (avx2, int16)".
  [[nodiscard]] std::string name(const detail::Program& program) const {
    return program.backend_name().empty() ? name() : program.backend_name();
  }

  /// For the library's network readers; not part of the stable interface.
  [[nodiscard]] std::shared_ptr<const detail::Program> compile(detail::Graph graph) const {
    return compiler_->compile(std::move(graph));
  }
  [[nodiscard]] std::shared_ptr<const detail::Program> compile(detail::OnnxModel model) const {
    return compiler_->compile_onnx(std::move(model));
  }

 private:
  std::shared_ptr<const detail::Compiler> compiler_;
};

}  // namespace hornbeam::nn
