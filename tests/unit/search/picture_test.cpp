// Pictures of a search: which nodes they hold, and that users' text stays text.

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <map>
#include <string>

#include <nlohmann/json.hpp>

#include "hornbeam/search/picture_dot.hpp"
#include "hornbeam/search/picture_html.hpp"

#include "games.hpp"

namespace picture_test {

using hornbeam::make_picture;
using hornbeam::Picture;
using hornbeam::PictureBoard;
using hornbeam::PictureNode;

template <class G>
Search<G> searched(G position, std::uint64_t visits) {
  Search search{position};
  search.run(UniformEvaluator{}, {.visits = visits});
  return search;
}

std::vector<std::string> best_labels(const Picture& picture) {
  std::vector<std::string> labels;
  for (const PictureNode& node : picture.nodes) {
    if (node.best && !node.label.empty()) labels.push_back(node.label);
  }
  return labels;
}

/// Reads up to the first end tag, as a browser does.
nlohmann::json page_data(const Picture& picture) {
  const std::string page = to_html(picture);
  const std::string opening = R"(id="data">)";
  const std::size_t start = page.find(opening) + opening.size();
  return nlohmann::json::parse(page.substr(start, page.find("</script", start) - start));
}

Picture with_text_everywhere(const std::string& text) {
  const PictureBoard board{.width = 1,
                           .cells = {{.shape = text, .text = text}},
                           .columns = {text},
                           .rows = {text},
                           .text = text};
  return {text, {{}, {.label = text, .board = board}}};
}

struct PairedMoves {
  using Move = std::array<int, 2>;

  static void legal_moves(hornbeam::MoveList<Move>& moves) {
    moves.push_back({7, 7});
    moves.push_back({9, 9});
  }
};

struct NamedNim : Nim {
  [[nodiscard]] std::string move_text(Move taken) const {
    return std::to_string(taken) + " of " + std::to_string(stones);
  }
};

}  // namespace picture_test

template <>
struct hornbeam::GameTraits<picture_test::NamedNim> {
  static constexpr bool move_text = true;
};

namespace picture_test {

TEST_CASE("a picture holds the most visited nodes, and draws no others") {
  const auto search = searched(Nim{.stones = 21}, 600);
  std::vector<std::uint64_t> all;
  for (std::vector stack{search.root()}; !stack.empty();) {
    const auto node = stack.back();
    stack.pop_back();
    all.push_back(node.visits());
    for (const auto& child : node.children()) stack.push_back(child);
  }
  CHECK(make_picture(search, {.nodes = 10'000}).nodes.size() == all.size());

  int drawn = 0;
  const auto board = [&](const Nim&, std::optional<int>) {
    ++drawn;
    return PictureBoard{};
  };
  const int no_such_move = 9;
  std::vector<std::uint64_t> taken;
  const Picture picture =
      make_picture(search, {.nodes = 25, .board = board, .best_line = {no_such_move}});
  taken.reserve(picture.nodes.size());
  for (const PictureNode& node : picture.nodes) taken.push_back(node.visits);
  std::sort(all.begin(), all.end(), std::greater());
  all.resize(25);
  CHECK(taken == all);
  CHECK(drawn == 25);
}

TEST_CASE("a picture agrees with the report") {
  const auto search = searched(Nim{.stones = 6}, 400);
  const auto report = search.report();
  const Picture picture = make_picture(search);
  CHECK(picture.nodes[0].visits == 400);
  CHECK(picture.nodes[0].utility == report.utility);
  CHECK(picture.nodes[0].moves_tried == 3);
  for (const auto& move : report.moves) {
    const auto node = std::find_if(picture.nodes.begin(), picture.nodes.end(), [&](const auto& n) {
      return n.parent == 0 && n.label == std::to_string(move.move);
    });
    REQUIRE(node != picture.nodes.end());
    CHECK(node->visits == move.visits);
    CHECK(node->utility == move.utility);
    CHECK(node->prior == move.prior);
  }
  std::vector<std::string> line;
  line.reserve(report.moves[0].line.size());
  for (const int move : report.moves[0].line) line.push_back(std::to_string(move));
  CHECK(best_labels(picture) == line);
}

TEST_CASE("a picture keeps a little-visited best line, in up to half of its nodes") {
  const auto search = searched(Nim{.stones = 6}, 2000);
  const Picture picture = make_picture(search, {.nodes = 4, .best_line = {3, 1, 1}});
  CHECK(best_labels(picture) == std::vector<std::string>{"3", "1"});
  CHECK(picture.nodes.back().visits > picture.nodes[1].visits);
}

TEST_CASE("a picture's labels see the position before the move, and its boards the one after") {
  const auto board = [](const Nim& nim, std::optional<int> last) {
    return PictureBoard{.text = std::to_string(nim.stones) + std::to_string(last.value_or(0))};
  };
  const auto label = [](const Nim& nim, int taken) { return std::to_string(nim.stones - taken); };
  const Picture picture =
      make_picture(searched(Nim{.stones = 6}, 200), {.label = label, .board = board});
  CHECK(picture.nodes[0].board.text == "60");
  CHECK(picture.nodes[1].board.text == "42");
  for (const PictureNode& node : picture.nodes) {
    CHECK(node.game_over == (node.label == "0"));
    if (node.game_over) CHECK(node.utility == 1);  // Whoever moved took the last stone.
  }
}

TEST_CASE("a picture names a move by the game's text, its number or its place") {
  CHECK(hornbeam::detail::move_name(NamedNim{}, 2, "") == "2 of 10");
  CHECK(hornbeam::detail::move_name(Nim{}, 2, "") == "2");
  CHECK(hornbeam::detail::move_name(PairedMoves{}, {9, 9}, "") == "1");
}

TEST_CASE("a picture marks moves by their loss against the best of their siblings") {
  using hornbeam::Mark;
  const auto search = searched(Nim{.stones = 6}, 400);
  const auto winrate = [](float value) { return (1 + value) / 2; };
  const auto marks_at_root = [&](const hornbeam::PictureOptions<Nim>& options) {
    std::map<std::string, Mark> marks;
    for (const PictureNode& node : make_picture(search, options).nodes) {
      if (node.parent == 0 && !node.label.empty()) marks[node.label] = node.mark;
      CHECK(node.winrate ==
            (options.winrate ? std::optional(winrate(node.utility)) : std::nullopt));
      if (node.best) CHECK(node.mark == Mark::none);
    }
    return std::vector{marks["1"], marks["2"], marks["3"]};
  };
  // Only taking two stones wins.
  CHECK(marks_at_root({.winrate = winrate}) ==
        std::vector{Mark::blunder, Mark::none, Mark::blunder});
  CHECK(marks_at_root({}) == std::vector(3, Mark::none));
  const auto lead = [](float value) { return 10 * value; };
  CHECK(marks_at_root({.winrate = winrate, .lead = lead, .thresholds = {1, 2, 30}}) ==
        std::vector{Mark::mistake, Mark::none, Mark::mistake});
}

TEST_CASE("a picture of an empty tree or a finished game is its root") {
  const Picture empty = make_picture(Search{Nim{}});
  REQUIRE(empty.nodes.size() == 1);
  CHECK_THAT(to_dot(empty), mentions(R"(root\nvisits 0\nvalue 0.000")"));
  const Picture lost = make_picture(Search{Nim{.stones = 0}});
  REQUIRE(lost.nodes.size() == 1);
  CHECK(lost.nodes[0].game_over);
  CHECK(lost.nodes[0].utility == -1);
}

TEST_CASE("DOT and the page carry a picture's figures") {
  const PictureBoard board{.width = 3, .cells = {{}, {.text = "x", .marked = true}, {}}};
  const Picture picture{"T",
                        {{.visits = 8, .utility = std::numeric_limits<float>::quiet_NaN()},
                         {0, "a", 4, 0.25f, 0.5f, 1, true, false, board},
                         {1, "b", 1, 1, -1, 0, false, true, board}}};
  const std::string dot = to_dot(picture);
  CHECK_THAT(dot, mentions(R"(n1 [label="a\nvisits 4 (50.0%)\nvalue +0.500, prior 25.0%", color)"));
  CHECK_THAT(dot, mentions(R"((25.0%)\nvalue -1.000, prior 100.0%", peripheries=2])"));
  CHECK_THAT(to_dot(Picture{"", {{.utility = -0.0f}}}), mentions("value 0.000"));
  CHECK_THAT(dot, mentions("n1 -> n2 [penwidth=1.88];"));

  const nlohmann::json data = page_data(picture);
  CHECK(data["nodes"][0]["utility"].is_null());
  CHECK(data["nodes"][1]["prior"] == 0.25);
  CHECK(data["nodes"][2]["parent"] == 1);
  CHECK(data["nodes"][2]["board"]["cells"] == nlohmann::json{0, 1, 0});
  REQUIRE(data["cells"].size() == 2);
  CHECK(data["cells"][1]["marked"] == true);
}

TEST_CASE("text in a picture stays text") {
  const std::string text = "</script><!--<script>\"' \\N &lt; \xC3\xA9\n\t\\";
  const Picture picture = with_text_everywhere(text);
  const nlohmann::json data = page_data(picture);
  const nlohmann::json& board = data["nodes"][1]["board"];
  for (const auto& found :
       {data["title"], data["nodes"][1]["label"], board["text"], board["columns"][0],
        board["rows"][0], data["cells"][0]["text"], data["cells"][0]["shape"]}) {
    CHECK(found == text);
  }
  CHECK_THAT(to_html(picture), !mentions("<!--"));

  const std::string escaped = "\"</script><!--<script>\\\"' \\\\N &amp;lt; \xC3\xA9\\n\t\\\\";
  CHECK_THAT(to_dot(picture), mentions("label=" + escaped + "\";"));
  CHECK_THAT(to_dot(picture), mentions("label=" + escaped + "\\nvisits"));
}

TEST_CASE("broken UTF-8 and control characters in a picture are replaced") {
  const std::string mark = "\xEF\xBF\xBD";
  // A stray byte, a NUL, an overlong '<', a non-character and a character cut short.
  const Picture picture =
      with_text_everywhere(std::string("g\xFFh") + '\0' + "i\xC0\xBCj\xEF\xBF\xBFk\r\xE2\x82");
  const std::string clean =
      "g" + mark + "h" + mark + "i" + mark + mark + "j" + mark + "k" + mark + mark;
  CHECK(page_data(picture)["title"] == clean);
  CHECK_THAT(to_dot(picture), mentions('"' + clean + '"'));
  CHECK(to_dot(with_text_everywhere(std::string(100'000, '&'))).size() < 4000);
}

TEST_CASE("a picture that cannot be drawn is refused") {
  CHECK_THROWS_WITH(make_picture(Search{Nim{}}, {.nodes = 0}), mentions("at least 1"));
  CHECK_THROWS_WITH(to_html(Picture{}), mentions("to_html: the picture has no root"));
  CHECK_THROWS_WITH(to_dot(Picture{"", {{}, {.parent = 1}}}), mentions("node 1 has the parent 1"));
  for (const std::size_t width : {0, 2}) {
    const Picture ragged{"", {{.board = {.width = width, .cells = {{}, {}, {}}}}}};
    CHECK_THROWS_WITH(to_html(ragged), mentions("a board of 3 cells"));
  }
}

}  // namespace picture_test
