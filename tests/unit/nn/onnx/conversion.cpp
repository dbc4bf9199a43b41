// Changing the types of a model from elsewhere, which needs no ONNX Runtime.
#include "hornbeam/nn/onnx/half.hpp"

#include "unit/nn/onnx/models.hpp"
#include "unit/nn/onnx/types.hpp"

namespace onnx_test::conversion {

namespace field = onnx::field;
using onnx::bytes_field;
using onnx::number_field;

const onnx::Port x{"x", {batch_dim, 1, 2, 2}};
const onnx::Port y{"y", {batch_dim, 1, 2, 2}};

/// A convolution, and then `rest(writer, its result)`.
template <class Rest>
std::string model_with(Rest rest) {
  ModelWriter out;
  out.input(x);
  out.output(y, rest(out, out.node("Conv", {"x", out.floats({1, 1, 1, 1}, std::vector{2.0f})})));
  return std::move(out).finish();
}

std::string with_graph_field(const std::string& model, field::Tag tag, const std::string& content) {
  const std::string graph(onnx::find_field(model, field::Model::graph).content);
  return onnx::with_field(model, field::Model::graph,
                          bytes_field(field::Model::graph, graph + bytes_field(tag, content)));
}

int checks_in(const std::string& model) {
  return operators_in(onnx::in_half_precision(model, {y}), Element::float32)["ReduceSum"] / 2;
}

TEST_CASE("a tensor is checked for overflow only if no later check would show it") {
  const auto between_products = [](const char* op, const Dims& strides = {1, 1}) {
    return model_with([&](ModelWriter& out, const std::string& first) {
      const std::string weights = out.floats({1, 1, 1, 1}, std::vector{3.0f});
      return out.node("Conv", {out.node(op, {first}), weights}, {{"strides", strides}});
    });
  };
  for (const char* op : {"Relu", "Identity"}) CHECK(checks_in(between_products(op)) == 1);
  for (const char* op : {"Tanh", "Sign", "Exp"}) CHECK(checks_in(between_products(op)) == 2);
  CHECK(checks_in(between_products("Relu", {1, 2})) == 2);
}

TEST_CASE("a norm that is spelled out stays in single precision") {
  const std::string model = model_with([](ModelWriter& out, const std::string& first) {
    const std::string mean = out.node("ReduceMean", {out.node("Mul", {first, first})});
    const std::string normed = out.node("Div", {first, out.node("Sqrt", {mean})});
    return out.node("MatMul", {normed, out.floats({2, 2}, std::vector{1.0f, 2.0f, 3.0f, 4.0f})});
  });
  CHECK(operators_in(onnx::in_half_precision(model, {y}), Element::float16) ==
        std::map<std::string, int>{{"Cast", 2}, {"Conv", 1}, {"MatMul", 1}});
}

TEST_CASE("a model whose types cannot be followed is left alone, with the reason") {
  const std::string plain =
      model_with([](ModelWriter&, const std::string& first) { return first; });
  const auto reason = [&](const std::string& node) {
    const std::string model =
        with_graph_field(plain, field::Graph::node, bytes_field(field::Node::op, "Odd") + node);
    return refusal([&] { onnx::in_half_precision(model, {y}); });
  };
  const std::string result = bytes_field(field::Node::output, "z");
  CHECK(reason(result) == "accepted");
  CHECK_THAT(reason(result + bytes_field(field::Node::domain, "com.example")),
             mentions("'Odd', which is not a standard one"));
  CHECK_THAT(reason(result +
                    bytes_field(field::Node::attribute, bytes_field(field::Attribute::graph, ""))),
             mentions("'Odd', which holds a graph"));
  CHECK_THAT(reason(result + bytes_field(field::Node::input, "later")), mentions("before a layer"));
}

TEST_CASE("weights are read in each of the forms that the format has") {
  const auto tensor = [](Element type, field::Tag tag, const std::string& bytes) {
    return number_field(field::Tensor::type, static_cast<int>(type)) + bytes_field(tag, bytes);
  };
  const std::string single("\0\0\xC0\x3F", 4);
  for (const std::string& stored :
       {tensor(Element::float32, field::Tensor::raw_data, single),
        tensor(Element::float32, field::Tensor::floats, single),
        tensor(Element::float16, field::Tensor::integers, "\x80\x7C")}) {
    for (const Element type : {Element::float16, Element::float32}) {
      const std::string converted = onnx::stored_as(stored, "w", type);
      CHECK(onnx::stored_type(converted) == type);
      CHECK(onnx::stored_values(converted) == std::vector{1.5f});
    }
  }
  CHECK_THROWS_WITH(onnx::stored_values(tensor(Element::float16, field::Tensor::integers, "\x80")),
                    mentions("damaged"));
}

TEST_CASE("a model in half precision goes back to single without its check") {
  const std::string plain =
      model_with([](ModelWriter&, const std::string& first) { return first; });
  CHECK_FALSE(onnx::in_single_precision(plain));
  const std::string half = onnx::in_half_precision(plain, {y});
  CHECK(onnx::in_half_precision(half, {y}) == half);
  const std::string single = onnx::in_single_precision(half).value();
  CHECK(operators_in(single, Element::float16).empty());
  CHECK(onnx::read_ports(single).outputs.size() == 1);
}

TEST_CASE("back in single precision no ReLU leaks, and no inner tensor keeps a stated type") {
  const std::string plain = model_with([](ModelWriter& out, const std::string& first) {
    return out.node("Conv",
                    {out.node("Relu", {first}), out.floats({1, 1, 1, 1}, std::vector{2.0f})});
  });
  const std::string half =
      with_graph_field(onnx::in_half_precision(plain, {y}), field::Graph::value,
                       bytes_field(field::Value::name, "a sequence"));
  REQUIRE(operators_in(half, Element::float16)["LeakyRelu"] == 1);
  const std::string single = onnx::in_single_precision(half).value();
  CHECK(operators_in(single, Element::float32)["Relu"] == 1);
  CHECK(onnx::read_listing(single).declared(field::Graph::value).empty());
}

}  // namespace onnx_test::conversion
