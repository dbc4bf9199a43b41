#include <set>

#include "hornbeam/nn/encoding.hpp"

#include "helpers.hpp"

namespace {

/// Three planes of 10 by 7, which take two words each.
struct NumbersEncoder : ConnectFourEncoder {
  std::vector<float> middle;

  static Layout layout() {
    return {.game = "numbers", .width = 10, .height = 7, .planes = 3, .actions = 7};
  }
  void encode(const Game& /*game*/, int /*symmetry*/, Input input) const {
    input.fill(0, 2);
    input.assign(1, middle);
    input.set(2, 9, 6);
  }
};

}  // namespace

TEST_CASE("a plane keeps whatever numbers are assigned to it") {
  EncodedPosition input;
  std::vector<float> planes(210);
  std::set<std::uint64_t> hashes;
  for (const auto [first, last] : {std::array{3.0f, 3.0f}, {3, -1}, {3, -2}, {0, 0}, {0, 5}}) {
    NumbersEncoder encoder{{}, std::vector<float>(70)};
    encoder.middle.front() = first;
    encoder.middle.back() = last;
    input.encode(encoder, {}, NumbersEncoder::layout());
    input.unpack(planes, {});
    std::vector<float> wanted(210);
    std::fill_n(wanted.begin(), 70, 2);
    std::ranges::copy(encoder.middle, &wanted[70]);
    wanted.back() = 1;
    CHECK(planes == wanted);
    CHECK(hashes.insert(input.hash()).second);
  }
  const NumbersEncoder short_of_one{{}, std::vector<float>(69)};
  CHECK_THROWS_WITH(input.encode(short_of_one, {}, NumbersEncoder::layout()),
                    mentions("69 numbers"));
}
