#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/nets/lc0/evaluator.hpp"

#include "helpers.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/random_lc0.hpp"

namespace files {

using namespace hornbeam;
using namespace std::string_literals;
using bench::Proto;
using bench::random_lc0;

/// Why a file with these bytes is refused. The message must start with the file's name.
std::string refusal(const std::string& bytes, const lc0::LoadOptions& options = {}) {
  const Scratch scratch;
  const auto path = scratch.write("net.pb.gz", bytes);
  try {
    (void)lc0::load(path, options);
  } catch (const Error& error) {
    CHECK(std::string(error.what()).starts_with(path.string() + ": "));
    return error.what();
  }
  return "accepted";
}

std::string refusal(Proto net, const std::function<void(Proto&)>& change) {
  change(net);
  return refusal(net.serialised());
}

std::string gzipped(const std::string& bytes) {
  const Scratch scratch;
  Proto{.bytes = bytes}.write_gzip(scratch / "packed");
  return detail::read_file(scratch / "packed");
}

lc0::Evaluator evaluator_of(const std::string& bytes, const lc0::LoadOptions& options = {}) {
  const Scratch scratch;
  return {lc0::load(scratch.write("no suffix", bytes), options), backends::exact_cpu()};
}

/// All that a network says of one position.
std::vector<float> outputs(const Proto& net, const lc0::LoadOptions& options = {}) {
  const auto position = position_after("r3k3/1P6/8/8/8/8/5p2/R2K4 w q - 3 40");
  auto found = evaluate<chess::Position>(evaluator_of(net.serialised(), options), {position})[0];
  found.priors.insert(found.priors.end(), {found.value.win_minus_loss, found.value.draw});
  return found.priors;
}

TEST_CASE("a network's packing is told by content, not by suffix") {
  const std::string plain = random_lc0().serialised();
  const lc0::Evaluator evaluator = evaluator_of(plain);
  CHECK_THAT(evaluator.description(),
             mentions("2x16 SE, input format 1, convolutional policy, WDL, moves left"));
  CHECK(evaluator_of(gzipped(plain)).fingerprint() == evaluator.fingerprint());
  const std::string members = gzipped(plain.substr(0, 1000)) + gzipped(plain.substr(1000));
  CHECK(evaluator_of(members + "\0\0\0\0"s).fingerprint() == evaluator.fingerprint());
}

TEST_CASE("what a failed download leaves is named") {
  const Scratch scratch;
  CHECK_THROWS_WITH(lc0::load(scratch / "absent.pb.gz"),
                    mentions("absent.pb.gz: cannot be opened"));
  CHECK_THROWS_WITH(lc0::load(scratch / ""), mentions("is a folder"));
  CHECK_THAT(refusal(""), mentions("is empty"));
  CHECK_THAT(refusal(gzipped("")), mentions("is empty"));
  CHECK_THAT(refusal("\n<!DOCTYPE html>\n<title>404</title>"), mentions("is a web page"));
  CHECK_THAT(refusal(gzipped("<HTML><body>Forbidden")), mentions("is a web page"));
  CHECK_THAT(refusal("version https://git-lfs.github.com/spec/v1\nsize 9\n"), mentions("Git LFS"));

  const std::string plain = random_lc0({.width = 48}).serialised();
  std::string packed = gzipped(plain);
  for (const std::size_t size : {std::size_t{5}, packed.size() / 2, packed.size() - 3}) {
    CHECK_THAT(refusal(packed.substr(0, size)), mentions("is truncated"));
  }
  CHECK_THAT(refusal(plain.substr(0, plain.size() / 2)), mentions("is truncated"));
  packed[packed.size() - 6] ^= 1;
  CHECK_THAT(refusal(packed), mentions("is corrupt"));
}

TEST_CASE("other kinds of file are named") {
  CHECK_THAT(refusal(gzipped("b6c96-s1-d2\n8\n22\n19\ntrunk\n")),
             mentions("is a KataGo (Go) network, not an Lc0 (chess) network"));
  CHECK_THAT(refusal("2\n0.1 0.2 -0.3\n"), mentions("retired text format"));
  CHECK_THAT(refusal("\x08\x08\x12\x07pytorch"), mentions("is an ONNX model"));
  CHECK_THAT(refusal("\x02\0\0\0\0\0\0\0{}"s), mentions("is a safetensors file"));
  CHECK_THAT(refusal("PK\x03\x04...."), mentions("is a zip archive"));
  CHECK_THAT(refusal("[Event \"?\"]\n1. e4 *"), mentions("is not an Lc0 network"));
}

TEST_CASE("sizes are limited") {
  const Scratch scratch;
  detail::ByteReader reader(scratch.write("bomb", gzipped(std::string(3 << 20, 'x'))), 2);
  CHECK_THROWS_WITH(reader.finish(), mentions("more than the limit of 2 MB"));
  const std::string magic = "\x0D\xC0\x01\0\0"s;
  CHECK_THAT(refusal(magic + "\x52\xFF\xFF\xFF\xFF\xFF\x01"), mentions("limit of 2048 MB"));
  CHECK_THAT(refusal(magic + "\x52\xFF\xFF\xFF\xFF\x07\x0A\xF0\xFF\xFF\xFF\x07"),
             mentions("is truncated"));
  CHECK_THAT(refusal(random_lc0(),
                     [](Proto& net) {
                       for (int i = 0; i < 5000; ++i) net[10].add(2);
                     }),
             mentions("limit of 4096 fields"));
}

TEST_CASE("unknown versions and formats are refused by name") {
  const auto with = [](int field, int value) {
    return refusal(random_lc0({.attention = true}),
                   [&](Proto& net) { net[4][2][field].set(value); });
  };
  CHECK_THAT(with(1, 6), mentions("input format 6"));
  CHECK_THAT(with(3, 8), mentions("network format 8"));
  CHECK_THAT(with(4, 4), mentions("policy format 4"));
  CHECK_THAT(with(4, 2), mentions("needs the policy format 3"));
  CHECK_THAT(with(5, 3), mentions("value format 3"));
  CHECK_THAT(with(6, 2), mentions("moves-left format 2"));
  CHECK_THAT(with(7, 2), mentions("default activation 2"));
  CHECK_THAT(with(9, 9), mentions("FFN activation 9"));
  CHECK_THAT(with(3, 5), mentions("lacks the field onnx_model.model"));

  Proto net = random_lc0();
  CHECK_THAT(refusal(net, [](Proto& n) { n[3][2].set(34); }), mentions("Lc0 0.34.0"));
  CHECK_THAT(refusal(net, [](Proto& n) { n.erase(10); }), mentions("holds no weights"));
  net[4].erase(1);
  CHECK_THAT(refusal(net.serialised()), mentions("weights encoding 0"));
  net[3][2].set(33);
  CHECK(refusal(net.serialised()) == "accepted");
  for (const int part : {1, 2, 3}) net[3][part].set(96 + part);
  CHECK(refusal(net.serialised()) == "accepted");
}

TEST_CASE("layers that do not fit are refused with their name and both shapes") {
  const Proto net = random_lc0();
  CHECK_THAT(
      refusal(net, [](Proto& n) { n[10][2][2][1][3].bytes.resize(2 * 9 * 8 * 16); }),
      mentions("'residual[0].conv2' has weights from [8] to [16] but is given [points, 16]"));
  CHECK_THAT(refusal(net, [](Proto& n) { n[10][1][5][3].bytes.resize(2 * 15); }),
             mentions("'input.bn_gammas' has [15] values for [16] outputs"));
  CHECK_THAT(refusal(net, [](Proto& n) { n[4][2][5].set(1); }),
             mentions("'ip2_val' gives [3] but the format needs [1]"));
  CHECK_THAT(refusal(net, [](Proto& n) { n[10].erase(13); }), mentions("'ip1_mov_w' is missing"));
  CHECK_THAT(refusal(net, [](Proto& n) { n[10][7][4].set(5); }),
             mentions("'ip1_val_w' has the encoding 5"));
  CHECK_THAT(refusal(net, [](Proto& n) { n[10][8][3].bytes += 'x'; }),
             mentions("'ip1_val_b' has 33 bytes"));
  CHECK_THAT(refusal(net, [](Proto& n) { n[10][8][1].set(0x7FC00000, Proto::Type::fixed32); }),
             mentions("'ip1_val_b' has a weight that is NaN"));

  const Proto attention = random_lc0({.attention = true});
  CHECK_THAT(refusal(attention, [](Proto& n) { n[10][28].set(3); }),
             mentions("'encoder[0].mha' has 3 heads"));
  CHECK_THAT(refusal(attention, [](Proto& n) { n[10][27][1][11][3].bytes = "xx"; }),
             mentions("relative-position"));
  CHECK_THAT(refusal(attention, [](Proto& n) { n[10].erase(35); }),
             mentions("'smolgen_w' is missing"));
  CHECK_THAT(refusal(attention, [](Proto& n) { n[10].add(2); }), mentions("both residual blocks"));
}

TEST_CASE("fields may come in any order, and unknown ones are skipped") {
  Proto net = random_lc0({.attention = true, .depth = 1});
  const std::vector<float> expected = outputs(net);
  const std::function<void(Proto&)> disorder = [&](Proto& message) {
    if (message.fields.empty()) return;
    for (Proto& field : message.fields) disorder(field);
    message.add(90).set(7);
    message.add(91).bytes = "\xFF\xFF";
    message.fields.reverse();
  };
  disorder(net);
  CHECK(outputs(net) == expected);
}

TEST_CASE("older labels are read as Lc0 reads them") {
  Proto net = random_lc0({.attention = true});
  const std::vector<float> expected = outputs(net);
  net[4][2][3].set(134);
  CHECK(outputs(net) == expected);
  net[4][2][3].set(6);
  net[4][2].erase(10);
  CHECK(outputs(net) == expected);
  net[4][2][9].set(8);
  const std::vector<float> with_squared_relu = outputs(net);
  CHECK(with_squared_relu != expected);
  net[4][2][3].set(4);
  net[4][2][8].set(2);
  net[4][2][9].set(2);
  CHECK(outputs(net) == with_squared_relu);
  // The oldest labels imply a dense policy, which this network lacks.
  CHECK_THAT(refusal(random_lc0(), [](Proto& n) { n[4][2][3].set(2); }),
             mentions("layer 'policy'"));
}

TEST_CASE("heads are chosen by name") {
  Proto net = random_lc0({.attention = true});
  const std::vector<float> usual = outputs(net);
  const std::vector<float> optimistic = outputs(net, {.policy_head = "optimistic"});
  const std::vector<float> q = outputs(net, {.value_head = "q"});
  CHECK((optimistic.front() != usual.front() && optimistic.back() == usual.back()));
  CHECK((q.front() == usual.front() && q.back() != usual.back()));
  CHECK(evaluator_of(net.serialised(), {.value_head = "q"}).fingerprint() !=
        evaluator_of(net.serialised()).fingerprint());
  CHECK_THAT(refusal(net.serialised(), {.policy_head = "soft"}),
             mentions("has no policy head 'soft'; it has vanilla, optimistic"));
  CHECK_THAT(refusal(random_lc0().serialised(), {.value_head = "q"}),
             mentions("has no value head 'q'; it has winner"));

  // The shared first layer of the policy may also lie outside the group.
  for (const int part : {1, 2}) {
    net[10][part + 3].fields = net[10][45][part].fields;
    net[10][45].erase(part);
  }
  CHECK(outputs(net) == usual);
}

/// Makes one field, chosen at random, absent, shorter, renumbered or different.
void damage(Proto& net, Random& random) {
  std::vector<Proto*> all{&net};
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (Proto& field : all[i]->fields) all.push_back(&field);
  }
  Proto& field = *all[1 + random.below(all.size() - 1)];
  const std::size_t how = random.below(4);
  if (how == 0) field = {field.number};
  if (how == 1) field.bytes.resize(field.bytes.size() / 2);
  if (how == 2) field.number = 1 + static_cast<int>(random.below(12));
  if (how == 3) field.value = random.next() >> random.below(64);
}

TEST_CASE("a damaged network is refused or loaded, and nothing worse") {
  Random random(5);
  int refused = 0;
  for (const bool attention : {false, true}) {
    const Proto whole = random_lc0(
        {.attention = attention, .depth = 1, .width = 8, .position_width = 1, .smolgen_width = 1});
    for (int trial = 0; trial < 150; ++trial) {
      Proto net = whole;
      damage(net, random);
      std::string bytes = net.serialised();
      if (trial % 4 == 0) bytes[random.below(64)] = static_cast<char>(random.next());
      refused += refusal(bytes) != "accepted" ? 1 : 0;
    }
  }
  CHECK(refused > 100);
}

}  // namespace files
