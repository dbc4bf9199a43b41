#include <algorithm>
#include <chrono>
#include <exception>
#include <iostream>
#include <memory>
#include <optional>
#include <utility>

#include "engines/common/commands/commands.hpp"
#include "engines/common/io/files.hpp"
#include "engines/common/review/judge.hpp"
#include "engines/common/review/page.hpp"
#include "engines/common/review/summary.hpp"
#include "engines/common/system/destination.hpp"
#include "engines/common/system/interrupt.hpp"
#include "engines/common/system/progress_bar.hpp"
#include "engines/common/system/terminal.hpp"

namespace hornbeam::tools {
namespace {

struct ReviewOptions {
  std::string input{};
  std::string out{};
  std::string picture{};
  bool json = false;
  double seconds = 0;
  std::size_t game = 0;
  ReviewStyle style{};
};

/// The flag is in points, or in per cent of win rate.
float threshold_unit(const ReviewStyle& style) { return style.counts_points ? 1 : 100; }

MarkThresholds parse_thresholds(std::string_view text, const ReviewStyle& style) {
  std::vector<float> losses;
  for (std::size_t begin = 0, end = 0; end != text.npos; begin = end + 1) {
    end = text.find(',', begin);
    const double loss = parse_real(text.substr(begin, end - begin), 0.01, 1000);
    losses.push_back(static_cast<float>(loss) / threshold_unit(style));
  }
  if (losses.size() != 3 || !std::ranges::is_sorted(losses))
    throw Error("expected three rising numbers with commas between them, not " + quote(text));
  return {losses[0], losses[1], losses[2]};
}

Flag thresholds_flag(ReviewStyle& style) {
  Flag flag{"thresholds", "A,B,C",
            fmt::format("The least loss of an inaccuracy, a mistake and a blunder, in {}",
                        style.counts_points ? "points" : "per cent of win rate")};
  flag.set = [&style](std::string_view text) { style.thresholds = parse_thresholds(text, style); };
  flag.get = [&style] {
    const auto [inaccuracy, mistake, blunder] = style.thresholds;
    const float unit = threshold_unit(style);
    return fmt::format("{:g},{:g},{:g}", unit * inaccuracy, unit * mistake, unit * blunder);
  };
  return flag;
}

ReviewEffort effort_for(const Settings& settings, double seconds) {
  if (seconds > 0) return {{settings.visit_limit(), Seconds(seconds)}};
  if (settings.visits > 0) return {{settings.visits}};
  // In that time a large network on a CPU gets too few visits to judge by.
  return {.limits = {.time = Seconds(0.5)}, .least_visits = 50};
}

std::string effort_text(const Limits& limits) {
  std::vector<std::string> parts;
  if (limits.visits != no_limit) parts.push_back(grouped(limits.visits) + " visits");
  if (limits.time < Limits{}.time) parts.push_back(fmt::format("{:g} s", limits.time.count()));
  return join(parts, " or ") + " a position";
}

/// Notes may change spaces and the nesting of SGF's branches, which hold nothing of the user's.
std::string substance_of(std::string text) {
  std::erase_if(text, [](char c) { return c == '(' || c == ')' || spaces.find(c) != spaces.npos; });
  return text;
}

class Review {
 public:
  Review(Reviewer& reviewer, const Settings& settings, const ReviewOptions& options)
      : reviewer_(reviewer), settings_(settings), options_(options) {}

  int run() {
    read_games();
    check_destinations();
    const ModelInfo model = reviewer_.load(settings_);
    catch_interrupts();
    std::cerr << "Evaluator: " << model.text() << '\n';
    engine_ = without_folders(model.name) + " network, " + effort_text(effort_.limits);
    std::optional<OutputWatch> watch;
    if (options_.out.empty() && options_.picture.empty()) watch.emplace();
    start_ = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < games_.size() && !has_to_stop(); ++i) review_game(i);
    if (moves_done_ > 0) write_files();
    if (failure_) std::rethrow_exception(failure_);
    return caught_interrupt() == 0 ? 0 : 128 + caught_interrupt();
  }

 private:
  static constexpr std::size_t max_megabytes = 256;

  [[nodiscard]] bool has_to_stop() const { return caught_interrupt() != 0 || failure_; }

  void read_games() {
    const std::string& name = options_.input;
    std::string bytes = read_file(to_path(name), max_megabytes);
    const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    has_byte_order_mark_ = is_utf16 || bytes.starts_with(byte_order_mark);
    GameCounter counter(options_.game);
    std::size_t skipped = 0;
    const auto skip = [&](const std::string& cause) {
      if (++skipped <= 1000) std::cerr << "Skipped " << cause << '\n';
    };
    const auto keep = [&](RecordedGame game) {
      for (std::string& warning : game.warnings) {
        std::cerr << warning << '\n';
        // The outputs may be passed on to others.
        if (warning.starts_with(name)) warning.replace(0, name.size(), without_folders(name));
      }
      if (game.moves.empty()) skip(fmt::format("{}: game {}: has no moves", name, game.number));
      all_moves_ += game.moves.size();
      games_.push_back(std::move(game));
    };
    within_memory(name, [&] {
      reviewer_.read({name, decode_text(std::move(bytes), name), is_utf16}, counter, {keep, skip});
    });
    if (counter.number() > 0) counter.require_found(name);
    if (all_moves_ == 0)
      throw Error(name + ": holds no game with moves to review. For a position, use `analyze`.");
    if (options_.picture.empty()) return;
    auto comments = reviewer_.comments();
    for (std::size_t i = 0; i < games_.size(); ++i) games_[i].comments = std::move(comments[i]);
  }

  void check_destinations() const {
    const auto is_page = [](const std::string& name) {
      return lower_case(name).ends_with(".html") || lower_case(name).ends_with(".htm");
    };
    const std::string& out = options_.out;
    const std::string_view extension = options_.style.extension;
    if (is_page(out) || lower_case(out).ends_with(extension == ".pgn" ? ".sgf" : ".pgn")) {
      throw Error(fmt::format("--out: {} should end in {}. The page is written by --picture.",
                              quote(out), extension));
    }
    if (!out.empty()) {
      check_destination(out, settings_, "holds more than a review of the same games",
                        [this](const auto& path) { return holds_same_games(path); },
                        {options_.input});
    }
    if (options_.picture.empty()) return;
    if (!is_page(options_.picture))
      throw Error("--picture: " + quote(options_.picture) + " must end in .html");
    check_destination(options_.picture, settings_, "is not the page of a review",
                      starting_with(ReviewPage::opening()), {options_.input, out});
  }

  /// Not so if the user has since written into it, or it has notes on games that this run leaves
  /// out.
  [[nodiscard]] bool holds_same_games(const std::filesystem::path& path) const try {
    const auto rest_of = [this](std::string_view text) {
      return substance_of(reviewer_.without_notes(text, GameCounter(options_.game)));
    };
    return rest_of(read_text(path, 8 * max_megabytes)) == rest_of(reviewer_.annotated());
  } catch (const Error&) {
    return false;
  }

  void review_game(std::size_t index) {
    const RecordedGame& game = games_[index];
    GameReview review;
    try {
      Judge judge(reviewer_, settings_, options_.style, effort_, index);
      for (const RecordedMove& move : game.moves) {
        show_progress(game);
        if (!judge.add_move(move, review)) break;
        ++moves_done_;
      }
    } catch (const std::exception&) {
      failure_ = std::current_exception();  // The moves so far are still worth writing.
    }
    bar_.clear();
    if (review.moves.empty()) return;
    if (!options_.out.empty()) reviewer_.annotate(index, review);
    if (!options_.picture.empty()) page_.add(index, game, review);
    print(game, review);
  }

  void show_progress(const RecordedGame& game) const {
    const Seconds spent = std::chrono::steady_clock::now() - start_;
    std::string rest = games_.size() > 1 ? fmt::format(" moves, game {}", game.number) : " moves";
    if (moves_done_ > 0)
      rest += ", " + duration_text(spent / moves_done_ * (all_moves_ - moves_done_)) + " left";
    bar_.draw(moves_done_, all_moves_, rest);
  }

  void print(const RecordedGame& game, const GameReview& review) const {
    // `--out /dev/stdout` is to get the games alone.
    const bool is_taken = !options_.out.empty() && !file_behind(to_path(options_.out));
    if (options_.json) return print_json(review_json(game, review, options_.style));
    std::ostream& stream = is_taken ? std::cerr : std::cout;
    if (moves_done_ > review.moves.size()) stream << '\n';
    stream << join(summary_lines(game, review, options_.style), "\n") << '\n' << std::flush;
  }

  /// One that cannot be written does not cost the other.
  void write_files() {
    const auto write = [&](const std::string& name, const std::function<std::string()>& content) {
      try {
        if (!name.empty()) write_file(to_path(name), content());
      } catch (const Error&) {
        if (!failure_) failure_ = std::current_exception();
      }
    };
    write(options_.out, [&] {
      return std::string(has_byte_order_mark_ ? byte_order_mark : "") + reviewer_.annotated();
    });
    write(options_.picture, [&] { return page_.html(engine_); });
  }

  Reviewer& reviewer_;
  const Settings& settings_;
  const ReviewOptions& options_;
  const ReviewEffort effort_ = effort_for(settings_, options_.seconds);
  std::vector<RecordedGame> games_;
  bool has_byte_order_mark_ = false;
  std::string engine_;
  ReviewPage page_{reviewer_, options_.style};
  ProgressBar bar_;
  std::chrono::steady_clock::time_point start_;
  std::size_t moves_done_ = 0;
  std::size_t all_moves_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

Command review_command(Reviewer& reviewer, const Settings& settings) {
  const auto options = std::make_shared<ReviewOptions>(ReviewOptions{.style = reviewer.style()});
  return {"review",
          "Search every move of a game, and mark the mistakes",
          {required(positional(text_flag("input", "FILE", "A file of games", options->input))),
           text_flag("out", "FILE",
                     fmt::format("Write a copy with scores, marks and better lines, as {}",
                                 options->style.extension),
                     options->out),
           text_flag("picture", "FILE", "Write a page with a graph and a board, as .html",
                     options->picture),
           game_flag(options->game),
           real_flag("seconds", "S",
                     "Time for each position; 0 takes 0.5 s and at least 50 visits, unless "
                     "--visits is given",
                     options->seconds, 0, 1e9),
           thresholds_flag(options->style),
           switch_flag("json", "Write one line of JSON for each game", options->json)},
          [&, options] { return Review(reviewer, settings, *options).run(); }};
}

}  // namespace hornbeam::tools
