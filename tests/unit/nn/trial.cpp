#include "hornbeam/nn/trial.hpp"

#include "unit/nn/harness.hpp"

namespace nn_test {

TEST_CASE("a trial weighs known logits by what they change") {
  const auto error = [](const Values& got, OutputSet logits) {
    return trial_error({{got}}, {{{3, 3, -12}}}, logits);
  };
  CHECK_THAT(error({3.01f, 2.99f, -12}, 1), near(0.01, 1e-4));
  CHECK(error({4, 4, -11}, 1) < 1e-6);
  CHECK(error({3, 3, -11.5f}, 1) < 1e-3);
  CHECK(error({3, 3, -11.5f}, 0) > 0.2);
  CHECK(error({3, 3, 100}, 1) > 10);
  CHECK(std::isnan(error({3, NAN, -12}, 0)));
  CHECK(std::isnan(error({3, NAN, -12}, 1)));
}

}  // namespace nn_test
