#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "engines/common/cli/config.hpp"
#include "engines/common/cli/help.hpp"
#include "engines/common/cli/words.hpp"
#include "engines/common/json.hpp"
#include "engines/common/settings.hpp"
#include "engines/common/system/line_reader.hpp"
#include "engines/common/system/terminal.hpp"
#include "support/catch.hpp"

namespace {

namespace tools = hornbeam::tools;
using Lines = std::vector<std::string>;

tools::Settings configured(const std::string& text) {
  tools::Settings settings;
  tools::apply_config(tools::parse_config(text, "dir/a.cfg"), tools::common_flags(settings));
  return settings;
}

Lines lines_of(const std::string& bytes) {
  std::istringstream stream(bytes);
  tools::LineReader reader(stream);
  Lines lines;
  while (const auto line = reader.next()) lines.push_back(*line);
  return lines;
}

}  // namespace

TEST_CASE("numbers are read whole and within their range") {
  CHECK(tools::parse_integer(" +12 ", 0, 12) == 12);
  CHECK(tools::parse_real("1e-3", 0, 1) == 0.001);
  for (const char* bad : {"", "13", "1.5", "7x", "99999999999999999999"}) {
    CHECK_THROWS_WITH(tools::parse_integer(bad, 0, 12), mentions("from 0 to 12"));
  }
  for (const char* bad : {"nan", "inf", "0,5", "-1"}) {
    CHECK_THROWS_WITH(tools::parse_real(bad, 0, 1), mentions(bad));
  }
  CHECK(tools::grouped(999) + ' ' + tools::grouped(1234567) == "999 1,234,567");
}

TEST_CASE("a configuration is read however it was saved") {
  const tools::Settings settings = configured(
      "\xEF\xBB\xBF# Mine\r\nhornbeam_config=1\r\n\r\n Threads\t=\xC2\xA0 3 # cores\rBACKEND = "
      "Reference\n"
      "net = \"my # net\" # quoted");
  CHECK(settings.threads == 3);
  CHECK(settings.backend == "reference");
  CHECK(tools::to_path(settings.net) == tools::to_path("dir/my # net"));
  CHECK(configured("# r\xE9seau\nthreads = 3 # c\x9Curs").threads == 3);
  CHECK_THROWS_WITH(configured("net = r\xE9seau"), mentions("line 1: 'net': is not UTF-8"));
  CHECK(configured("net = uniform").net == "uniform");
}

TEST_CASE("a fault in a configuration names the file, the line and the cause") {
  CHECK_THROWS_WITH(configured("\r\nthreads 2"), mentions("a.cfg: line 2: expected `key = value`"));
  CHECK_THROWS_WITH(configured("cache = lots"), mentions("line 1: 'cache': expected a whole"));
  CHECK_THROWS_WITH(configured("maxVisits = 5"), mentions("'maxVisits': unknown key"));
  CHECK_THROWS_WITH(configured("hornbeam-config = 2"), mentions("version 1, not '2'"));
  CHECK_THROWS_WITH(configured("\x1F\x8B=1"), mentions("a.cfg: is compressed"));
}

TEST_CASE("a slip is matched with the nearest name, and a stranger with none") {
  const Lines names{"maxVisits", "maxTime", "bench", "net"};
  CHECK(tools::nearest_name("max_visit", names) == "maxVisits");
  CHECK(tools::nearest_name("MAXTMIE", names) == "maxTime");
  CHECK(tools::nearest_name("benchmark", names) == "bench");
  CHECK(tools::nearest_name("nte", names) == "net");
  for (const char* word : {"", "n", "ponder", "fly"}) CHECK_FALSE(tools::nearest_name(word, names));
}

TEST_CASE("the help gathers a group's flags, and lists hidden ones on request") {
  bool on = true;
  std::optional<int> depth;
  float share = 0.1f;
  tools::Program program{.name = "toy", .examples = {{"--on", "Turn it on"}}};
  tools::add_group(program.flags, "Some", {tools::switch_flag("on", "A switch", on)});
  program.flags.push_back(tools::integer_flag("depth", "N", "Seldom", depth, 0, 9));
  program.flags.back().hidden = true;
  tools::add_group(program.flags, "Some", {tools::real_flag("share", "X", "A part", share, 0, 1)});
  const auto help = [&](bool show_hidden) {
    const std::string text = tools::program_help(program, show_hidden);
    const auto words = tools::split_words(text);
    return tools::join({words.begin(), words.end()});
  };
  CHECK_THAT(help(false), mentions("Examples: toy --on Turn it on Subcommands:"));
  CHECK_THAT(help(false), mentions("off with --on=false) --share X A part (default: 0.1) "
                                   "Add --show-hidden to see 1 more."));
  CHECK(help(true).ends_with("Other flags: --depth N Seldom"));
}

TEST_CASE("lines end in any way, and UTF-16 comes out as UTF-8") {
  using namespace std::string_literals;
  CHECK(lines_of("a\r\nb\rc\n\n\xE9") == Lines{"a", "b", "c", "", "\xE9"});
  CHECK(lines_of("\xFF\xFEx\0\r\0\n\0\x0A\x01"s) == Lines{"x", "Ċ"});
  CHECK(lines_of("\xFE\xFF\0x\0\n\0\xE9"s) == Lines{"x", "é"});
  CHECK(lines_of("").empty());
  CHECK_THROWS_WITH(lines_of("{\0}\0\n\0"s), mentions("UTF-16 with no byte-order mark"));
}

TEST_CASE("JSON that is not valid is refused with the cause") {
  CHECK_THROWS_WITH(tools::parse_json_object("{"), mentions("on a single line"));
  CHECK_THROWS_WITH(tools::parse_json_object(R"({"a":1,})"),
                    mentions("byte 8") && mentions("unexpected '}'"));
  CHECK_THROWS_WITH(tools::parse_json_object("{\"a\":\"\t\"}"), mentions("must be escaped"));
}

TEST_CASE("tables align, and lines are clipped by what shows") {
  CHECK(tools::align_table({{"Move", "N", "Line"}, {"e4", "120", "e4 e5"}}, true) ==
        Lines{"Move    N  Line", "e4    120  e4 e5"});
  CHECK(tools::clip_line("e4 e5 Nf3", 7) == "e4 e5");
  CHECK(tools::clip_line("\x1b[1m♟♟♟", 3) == "\x1b[1m♟♟♟");
  CHECK(tools::clip_line("\x1b[1m♟♟♟", 2) == "\x1b[1m♟♟\x1b[0m");
}
