#include "hornbeam/io/numbers.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>

#include "hornbeam/core/number_text.hpp"
#include "hornbeam/core/random.hpp"

#include "support/catch.hpp"

namespace numbers_test {

using hornbeam::detail::parse_number;

TEST_CASE("numbers are read in each decimal form, and nothing else is") {
  CHECK(parse_number<double>(" +1.25e3\n") == 1250);
  CHECK(parse_number<double>("-.5") == -0.5);
  CHECK(parse_number<double>("7.") == 7);
  CHECK(parse_number<double>("12E+2") == 1200);
  CHECK(parse_number<double>("0.1") == 0.1);
  CHECK(parse_number<float>("1e-60") == 0.0f);
  CHECK(parse_number<int>("+12") == 12);
  for (const char* bad : {"", ".", "-", "e3", "1e", "1e 3", "1 e3", "1.2.3", "6,5", "0x10", "nan",
                          "inf", "1e39", "1e99999999999", "--1", "+-1", "1e+-1", "1f"}) {
    INFO(bad);
    CHECK_FALSE(parse_number<float>(bad));
  }
  CHECK_FALSE(parse_number<int>("1.0"));
  CHECK_FALSE(parse_number<int>("2147483648"));
}

TEST_CASE("every float is read back from its shortest text") {
  hornbeam::Random random(1);
  int wrong = 0;
  for (int i = 0; i < 20'000; ++i) {
    const auto number = std::bit_cast<float>(static_cast<std::uint32_t>(random.next()));
    if (!std::isfinite(number)) continue;
    wrong += parse_number<float>(hornbeam::detail::number_text(number)) != number;
  }
  CHECK(wrong == 0);
}

}  // namespace numbers_test
