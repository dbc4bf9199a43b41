// The limits of docs/reference/formats.md that several readers share. They are here because this
// program has compiled all of those already.
#include <filesystem>
#include <sstream>
#include <string>

#include "engines/common/cli/config.hpp"
#include "support/catch.hpp"
#include "targets/chunk.hpp"
#include "targets/json.hpp"
#include "targets/network.hpp"
#include "targets/notation.hpp"
#include "targets/onnx_file.hpp"
#include "targets/pgn.hpp"
#include "targets/v6.hpp"

namespace fuzz {
namespace {

/// The rest is a hole, which takes no room on the disk.
std::filesystem::path file_of(std::uint64_t megabytes, std::string_view start = "") {
  std::filesystem::resize_file(file_with(start), (megabytes << 20) + 1);
  return scratch_path();
}

auto past(int megabytes) {
  return mentions("input: is larger than the limit of " + std::to_string(megabytes) + " MB");
}

std::string times(int count, const std::string& text) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

}  // namespace

TEST_CASE("a file past its limit is refused by name") {
  CHECK_THROWS_WITH(chess::read_pgn(file_of(256)), past(256));
  CHECK_THROWS_WITH(chess::read_epd(file_of(256)), past(256));
  CHECK_THROWS_WITH(go::read_sgf(file_of(128)), past(128));
  CHECK_THROWS_WITH(read_chunk(file_of(256)), past(256));
  CHECK_THROWS_WITH(tools::read_config(file_of(1).string()), past(1));
#ifndef _WIN32  // There, a hole would be written out.
  CHECK_THROWS_WITH(lc0::read_v6(file_of(1024)), past(1024));
  CHECK_THROWS_WITH(lc0::load(file_of(2048)), past(2048));
  CHECK_THROWS_WITH(katago::load(file_of(4096)), past(4096));
  CHECK_THROWS_WITH(katago::load(file_of(2047, "\x08\x08\x12")),
                    mentions("input: the model takes"));
  CHECK_THROWS_WITH(json::games_in_journal(file_of(4096)), past(4096));
#endif
}

TEST_CASE("a file that does not fit in memory is named") {
  CHECK_THROWS_WITH(detail::within_memory("a.pgn", [] { throw std::bad_alloc(); }),
                    mentions("a.pgn: does not fit in memory"));
}

TEST_CASE("JSON is limited in depth and in fields, but not within its strings") {
  const auto nested = [](int depth) {
    return "{\"a\":" + times(depth - 1, "[") + times(depth - 1, "]") + "}";
  };
  CHECK(tools::parse_json_object(nested(32)).size() == 1);
  CHECK_THROWS_WITH(tools::parse_json_object(nested(33)), mentions("more than 32 deep"));
  CHECK_THROWS_WITH(network::run(nested(33)), mentions("network: the JSON is nested"));
  const std::string fields = times(999, R"("a":{"b":1},)");
  CHECK(tools::parse_json_object("{" + fields + R"("c":1})").size() == 2);
  CHECK_THROWS_WITH(tools::parse_json_object("{" + fields + R"("c":1,"d":1})"),
                    mentions("1000 fields"));
  CHECK(tools::parse_json_object(R"({"a":"\")" + times(2000, "[:") + R"(\\"})").size() == 1);
}

TEST_CASE("a line past the limit is refused before its end, and the next one is read") {
  std::istringstream stream(std::string(tools::LineReader::longest_line + 9, 'x') + "\r\nnext");
  tools::LineReader lines(stream);
  CHECK_THROWS_WITH(lines.next(), mentions("limit of 16 MB"));
  CHECK(stream.peek() == 'x');
  CHECK(lines.next() == "next");
  CHECK(lines.number() == 2);
}

TEST_CASE("a KataGo network is not unpacked to its limit in search of the next word") {
  CHECK_THROWS_WITH(katago::load(file_with("net 8 22 19" + std::string(2 << 20, ' '))),
                    mentions("1 MB of spaces"));
}

TEST_CASE("UCI takes as many moves as PGN does") {
  CHECK_THROWS_WITH(notation::run("uposition startpos moves" + times(5001, " g1f3 g8f6 f3g1 f6g8")),
                    mentions("limit of 20000 plies"));
}

TEST_CASE("a layer of our own format cannot ask for weights that the file does not hold") {
  detail::Safetensors file = detail::parse_safetensors(network::seeds().front());
  file.put("b.weight", std::vector<float>{});
  CHECK_THROWS_WITH(network::run(serialise(file)), mentions("`b` has an empty weight"));
}

}  // namespace fuzz
