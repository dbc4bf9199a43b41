#include "support/replaced.hpp"
#include "unit/nets/katago/files.hpp"

using namespace katago_files;

namespace {

Design fullest(int version, bool binary = true) {
  return {.version = version,
          .blocks = version >= 17 ? "ogNalf" : "ogN",
          .metadata = version >= 15,
          .rms_tip = version >= 17,
          .binary = binary};
}

}  // namespace

TEST_CASE("every version gives the same from text, binary and gzip, on both back ends") {
  const Position position = after(empty_board(5, "japanese"), "C3 D2 pass");
  for (int version = 8; version <= 17; ++version) {
    INFO("version " << version);
    const Scratch file;
    katago_writer::write_gzip(file.path, fullest(version));
    katago::Network network = katago::load(file.path);
    CHECK(network.version() == version);
    CHECK(network.is_human_style() == (version >= 15));
    const katago::Outputs expected =
        outputs_of({std::move(network), backends::reference()}, position);
    CHECK(expected.policy_optimistic.empty() == (version < 12));
    CHECK(expected.shortterm_score_error.has_value() == (version >= 9));
    for (const bool binary : {true, false}) {
      const katago::Outputs found =
          outputs_of(random_evaluator(fullest(version, binary)), position);
      CHECK(distance(found.policy, expected.policy) < 1e-5);
      CHECK(distance(found.white_ownership, expected.white_ownership) < 1e-4);
      CHECK_THAT(found.white_lead, near(expected.white_lead, 1e-3));
    }
  }
}

TEST_CASE("a text model may have Windows line ends") {
  std::string text;
  for (const char c : katago_writer::content({.binary = false}))
    text += c == '\n' ? "\r\n" : std::string(1, c);
  const Position position = empty_board(4, "chinese");
  CHECK(outputs_of({load_bytes(text), backends::exact_cpu()}, position).policy ==
        outputs_of(random_evaluator(), position).policy);
}

TEST_CASE("a model that does not fit is refused with the layer and both shapes") {
  const std::string good = katago_writer::content(fullest(17, false));
  const auto load_with = [&](const std::string& old_part, const std::string& new_part) {
    return load_bytes(replaced(good, old_part, new_part));
  };
  CHECK_THROWS_WITH(load_with("conv1 3 3 8", "conv1 3 3 9"),
                    mentions("-model: layer 'conv1' takes [points, 9] but is given [points, 8]"));
  CHECK_THROWS_WITH(load_with("policy 2", "policy 4"),
                    mentions("'p2' gives [points, 2] but [points, 4] is needed"));
  CHECK_THROWS_WITH(load_with("attention 2 1", "attention 4 1"), mentions("'q' gives [points, 8]"));
  CHECK_THROWS_WITH(load_with("random 17", "random 18"),
                    mentions("'18' for the model version, which must be 8 to 17"));
  CHECK_THROWS_WITH(load_with("random 17", "random 7"), mentions("'7' for the model version"));
  CHECK_THROWS_WITH(load_with("17 22", "17 13"),
                    mentions("'13' for the number of input planes, which must be 22"));
  CHECK_THROWS_WITH(load_with("gpool_block", "mamba_block"),
                    mentions("unknown kind 'mamba_block'"));
  CHECK_THROWS_WITH(load_with("MISH", "GELU"), mentions("unknown activation 'ACTIVATION_GELU'"));
  CHECK_THROWS_WITH(load_with("value 0 0 0", "value 0 1 0"), mentions("reserved"));
  CHECK_THROWS_WITH(load_with("norm 8 0.001", "norm 8 -9"), mentions("cannot normalise"));
  CHECK_THROWS_WITH(load_with("norm 8 0.001", "norm 8 nan"), mentions("finite"));
  CHECK_THROWS_WITH(load_with("stem 3 3 22 8", "stem 31 31 22 60000"), mentions("the limit is"));
  CHECK_THROWS_WITH(load_bytes(good + "more"), mentions("'more' follows"));
}

TEST_CASE("what is not a whole model is refused with the cause") {
  const std::string good = katago_writer::content({});
  const std::string nan("@BIN@\0\0\xC0\x7F", 9);
  CHECK_THROWS_WITH(load_bytes(replaced(good, good.substr(good.find("@BIN@"), 9), nan)),
                    mentions("layer 'stem' has a weight that is NaN"));
  for (std::size_t size = 20; size + 2 < good.size(); size += 499) {
    CHECK_THROWS_WITH(load_bytes(good.substr(0, size)), mentions("-model: "));
  }
  const Scratch file;
  CHECK_THROWS_WITH(katago::load(file.path), mentions("cannot be opened"));
  katago_writer::write_gzip(file.path, {});
  std::filesystem::resize_file(file.path, std::filesystem::file_size(file.path) / 2);
  CHECK_THROWS_WITH(katago::load(file.path), mentions("truncated"));
  CHECK_THROWS_WITH(load_bytes("<!DOCTYPE html><p>404"), mentions("web page"));
  CHECK_THROWS_WITH(load_bytes(std::string("\x0D\xC0\x01\0\0\x12", 6)), mentions("chess"));
  CHECK_THROWS_WITH(load_bytes("(;SZ[19];B[pd])"), mentions("not a KataGo network"));
}

TEST_CASE("blocks cannot nest without end") {
  const std::string good = katago_writer::content({.blocks = "o", .binary = false});
  const std::size_t start = good.find("ordinary_block");
  const std::size_t norm = good.find("norm", start);
  const std::string level =
      "nested_bottleneck_block deep 1\n" + good.substr(norm, good.find("norm", norm + 1) - norm);
  std::string text = good.substr(0, start);
  for (int i = 0; i < 20; ++i) text += level;
  CHECK_THROWS_WITH(load_bytes(text), mentions("'deep' is nested more than 8 deep"));
}
