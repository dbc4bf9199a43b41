#include "hornbeam/io/text.hpp"

#include <cmath>
#include <string>

#include "hornbeam/io/half.hpp"
#include "hornbeam/io/input_file.hpp"
#include "hornbeam/io/strings.hpp"

#include "support/catch.hpp"

namespace {

using namespace hornbeam::detail;
using namespace std::string_literals;

TEST_CASE("a byte-order mark says how a file is read") {
  const std::string clean = "R\xC3\xA9ti";
  CHECK(decode_text(clean, "a") == clean);
  CHECK(decode_text("\xEF\xBB\xBF" + clean, "a") == clean);
  CHECK(decode_text("\xFF\xFER\0\xE9\0t\0i\0"s, "a") == clean);
  CHECK(decode_text("\xFE\xFF\xD8\x3D\xDE\x00"s, "a") == "\xF0\x9F\x98\x80");
  CHECK(decode_text("\xFF\xFE", "a").empty());
  CHECK_THROWS_WITH(decode_text("\xFE\xFF\0\n\xD8\x3D"s, "a"),
                    mentions("a: line 2: is not valid UTF-16"));
  CHECK_THROWS_WITH(read_text("no such.pgn", 1), mentions("no such.pgn: cannot be opened"));
}

TEST_CASE("bytes that are not UTF-8 are replaced, wherever they lie") {
  for (std::size_t length = 250; length < 260; ++length) {
    const std::string good = std::string(length, 'x') + "\U0001F600\u00E9";
    CHECK(is_utf8(good));
    CHECK(valid_utf8(good + "\xE9t\xC3") == good + "\uFFFDt\uFFFD");
  }
  CHECK_FALSE(is_utf8("\xC0\xAF"));
  CHECK(quote("a\n\xE9") == "'a?\uFFFD'");
  CHECK(quote(std::string(200, 'x')).size() == 105);
}

TEST_CASE("every finite half comes back from a float") {
  int wrong = 0;
  for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
    const float number = from_float16(bits);
    wrong += std::isnan(number) || to_float16(number) == bits ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(from_float16(0xC100) == -2.5f);
  CHECK(from_float16(0x7BFF) == 65504);
  CHECK(from_float16(0x0400) == 0x1p-14f);
  CHECK(from_float16(0x8003) == -0x3p-24f);
  CHECK_FALSE(std::isfinite(from_float16(0x7E00)));
}

}  // namespace
