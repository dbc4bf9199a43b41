#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/notation.hpp"
#include "hornbeam/games/chess/pgn_game.hpp"
#include "hornbeam/games/chess/pgn_lexer.hpp"
#include "hornbeam/games/chess/pgn_variant.hpp"
#include "hornbeam/games/chess/records.hpp"
#include "hornbeam/io/input_file.hpp"

namespace hornbeam::chess {

struct PgnFile {
  std::vector<PgnGame> games{};
  Skipped skipped{};
};

namespace detail {

inline constexpr std::size_t max_tags_in_game = 256;
inline constexpr std::size_t max_tags_in_file = 10'000'000;

/// `word` without a leading move number, as in 12.e4 or 12...e5.
inline std::string_view without_move_number(std::string_view word) {
  if (word.starts_with('0')) return word;  // Castling, written with zeros.
  word.remove_prefix(std::min(word.find_first_not_of("0123456789"), word.size()));
  word.remove_prefix(std::min(word.find_first_not_of('.'), word.size()));
  return word;
}

/// A move may carry the mark of a novelty, as in Bb5N, which also looks like a promotion.
inline Move parse_marked_move(const Position& position, std::string_view word) {
  std::string bare = bare_move(word);
  if (!bare.ends_with('N')) return parse_move(position, word);
  MoveList<Move> moves;
  position.legal_moves(moves);
  if (match(bare, moves).count > 0) return parse_move(position, word);
  bare.resize(bare.size() - (bare.ends_with("TN") ? 2 : 1));
  const Matches matches = match(bare, moves);
  return matches.count == 1 ? matches.move : parse_move(position, word);
}

/// Variations are only counted, so nesting costs neither stack nor memory.
class PgnParser {
 public:
  /// Hands each game to `take` as soon as it has been read.
  PgnParser(std::string_view text, std::string name, RecordSink<PgnGame> take)
      : lexer_(text), name_(std::move(name)), take_(std::move(take)) {}

  void parse() && {
    for (PgnToken token; (token = lexer_.next()).kind != PgnToken::Kind::end;) {
      if (token.kind == PgnToken::Kind::tag) {
        on_tag({std::move(token.text), std::move(token.value)});
      } else if (token.kind == PgnToken::Kind::word) {
        on_word(token.text);
      } else if (token.kind == PgnToken::Kind::unclosed_tag) {
        on_unclosed_tag(token.text);
      } else if (token.kind == PgnToken::Kind::unclosed_comment) {
        on_unclosed_comment();
      } else {
        on_parenthesis(token.kind == PgnToken::Kind::open_variation);
      }
    }
    finish_game();
  }

 private:
  enum class Stage { between_games, tags, moves };

  /// Only a game's first fault is kept; the rest of it is then passed over.
  void spoil(const std::string& cause, std::size_t line) {
    if (fault_.empty()) fault_ = place(line) + cause;
  }

  [[nodiscard]] std::string place(std::size_t line) const {
    return at_line(name_, line) + "game " + std::to_string(games_ + 1) + ": ";
  }

  void begin_game() {
    stage_ = Stage::tags;
    game_.line = lexer_.line();
    game_.offsets = {lexer_.token_begin()};
    setup_line_ = game_.line;
  }

  void on_unclosed_tag(const std::string& name) {
    if (stage_ == Stage::moves && lexer_.after_empty_line()) finish_game();
    if (stage_ == Stage::between_games) begin_game();
    spoil("the tag " + quote(name) + " is not closed with \"]", lexer_.line());
  }

  void on_unclosed_comment() {
    if (stage_ == Stage::between_games) begin_game();
    spoil("a comment is not closed with }", lexer_.line());
    finish_game();
  }

  void on_tag(PgnTag tag) {
    if (tag.name.starts_with('%')) return;  // Such as [%clk 0:05:00], astray from its comment.
    const bool repeated = lexer_.after_empty_line() && !game_.tag(tag.name).empty();
    if (stage_ == Stage::moves || repeated) finish_game();
    if (stage_ == Stage::between_games) begin_game();
    game_.offsets = {lexer_.token_end()};
    if (same_but_for_case(tag.name, "FEN")) setup_line_ = lexer_.line();
    if (game_.tags.size() == max_tags_in_game) {
      spoil("has more than the limit of 256 tags", lexer_.line());
    } else if (tag.name.size() + tag.value.size() > max_token_bytes) {
      spoil("the tag " + quote(tag.name) + " is longer than the limit of 64 KB", lexer_.line());
    } else {
      mend_text(tag);
      game_.tags.push_back(std::move(tag));
    }
  }

  /// Only the first such tag of a file is named, since a database may have one in every game.
  void mend_text(PgnTag& tag) {
    if (hornbeam::detail::is_utf8(tag.value)) return;
    const bool is_notation =
        same_but_for_case(tag.name, "FEN") || same_but_for_case(tag.name, "Result");
    tag.value = hornbeam::detail::valid_utf8(is_notation ? plain_text(tag.value) : tag.value);
    if (is_notation || std::exchange(named_encoding_, true)) return;
    encoding_warning_ = at_line(name_, lexer_.line()) + "the tag " + quote(tag.name) + ' ' +
                        std::string(hornbeam::detail::not_utf8);
  }

  void on_parenthesis(bool opens) {
    if (stage_ == Stage::between_games) return lexer_.skip_line();
    begin_moves();
    if (opens) {
      if (depth_++ == 0) variation_line_ = lexer_.line();
    } else if (depth_ > 0) {
      --depth_;
    } else {
      spoil("a ) closes no variation", lexer_.line());
    }
  }

  /// Games that have neither tags nor results are told apart by an empty line and move 1.
  [[nodiscard]] bool starts_over(std::string_view word) const {
    return stage_ == Stage::moves && lexer_.after_empty_line() && word.starts_with("1.") &&
           !word.starts_with("1..") && position_.move_count() > 1;
  }

  void on_word(std::string_view word) {
    if (depth_ > 0) return;
    if (const std::string_view result = result_named(word); !result.empty()) {
      result_ = result;
      return finish_game();
    }
    const std::string_view move = without_move_number(word);
    if (starts_over(word)) finish_game();
    if (stage_ == Stage::between_games) {
      // Without tags, only a first move starts a game. Anything else is a title.
      const bool numbered = word.starts_with("1.") && (move.empty() || is_letter(move.front()));
      if (move.empty() && !numbered) return;
      if (!numbered && !looks_like_move(move)) return lexer_.skip_line();
      begin_game();
    }
    begin_moves();
    if (!fault_.empty() || !game_.bad_move.empty() || is_annotation(move)) return;
    try {
      play(move);
    } catch (const Error& error) {
      if (!castle_as_chess960(move)) on_bad_move(error.what());
    }
    if (position_.move_count() == game_.offsets.size()) game_.offsets.push_back(lexer_.token_end());
  }

  /// The moves before it are a game all the same. Electronic boards, for one, record the kings'
  /// walk to the centre after the end.
  void on_bad_move(const std::string& error) {
    const std::string cause = "move " + std::to_string(position_.move_number()) +
                              (position_.to_move() == white ? ": " : " of Black: ") + error;
    if (position_.move_count() == 0 || position_.move_count() >= max_plies) {
      return spoil(cause, lexer_.line());
    }
    game_.bad_move = place(lexer_.line()) + cause;
    game_.warnings.push_back(game_.bad_move + "; only the moves before it are read");
  }

  /// A game that no tag calls Chess960 may show that it is one only when somebody castles.
  bool castle_as_chess960(std::string_view text) {
    if (variant_ != Variant::unsaid || game_.warnings.empty()) return false;
    if (position_.move_count() >= max_plies) return false;
    try {
      std::vector<std::string> warnings;
      Position position = parse_fen(game_.tag("FEN"), {.chess960 = true}, &warnings);
      for (const Move move : position_.moves()) position.play(move);
      position.play(parse_marked_move(position, text));
      set_start(position.start(), std::move(warnings));
      position_ = std::move(position);
      variant_ = Variant::chess960;
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  void play(std::string_view text) {
    check_room_for_move(position_);
    if (!is_null_move(text)) return position_.play(parse_marked_move(position_, text));
    if (position_.in_check()) throw Error("a null move is illegal in check");
    position_.play(Move{});
  }

  void begin_moves() {
    if (stage_ == Stage::moves) return;
    stage_ = Stage::moves;
    try {
      const std::string_view fen = trim(game_.tag("FEN"));
      variant_ = variant_named(game_.tag("Variant"));
      if (variant_ == Variant::unsaid && !fen.empty() &&
          is_shuffled_start(boards_of(parse_fen(fen)).back())) {
        variant_ = Variant::chess960;
      }
      if (const bool chess960 = variant_ == Variant::chess960; chess960 || !fen.empty()) {
        std::vector<std::string> warnings;
        Position start = parse_fen(fen.empty() ? start_fen : fen, {chess960}, &warnings);
        set_start(std::move(start), std::move(warnings));
      }
      position_ = game_.start;
    } catch (const Error& error) {
      spoil(error.what(), setup_line_);
    }
  }

  void set_start(Position start, std::vector<std::string> warnings) {
    for (std::string& warning : warnings) warning.insert(0, at_line(name_, setup_line_));
    game_.start = std::move(start);
    game_.warnings = std::move(warnings);
  }

  /// Brackets alone, as in a JSON list or an INI file, make no game.
  [[nodiscard]] bool has_game_tags() const {
    for (const char* name : {"Event", "Site", "Date", "Round", "White", "Black", "Result", "FEN"}) {
      const auto named = [name](const PgnTag& tag) { return same_but_for_case(tag.name, name); };
      if (std::any_of(game_.tags.begin(), game_.tags.end(), named)) return true;
    }
    return !game_.tags.empty() && !result_.empty();
  }

  void finish_game() {
    if (stage_ != Stage::between_games) {
      begin_moves();
      if (depth_ > 0) spoil("a variation is not closed with )", variation_line_);
      if (!fault_.empty()) {
        ++games_;
        take_.skipped(fault_);
      } else if (position_.move_count() > 0 || has_game_tags()) {
        keep_game();
      }
      game_ = {};
    }
    stage_ = Stage::between_games;
    depth_ = 0;
    result_ = {};
    fault_.clear();
  }

  void keep_game() {
    if (result_.empty() || result_ == "*") result_ = result_named(plain_text(game_.tag("Result")));
    if (!result_.empty()) game_.result = result_;
    game_.moves = position_.moves();
    game_.offsets.push_back(lexer_.token_begin());
    game_.tags.shrink_to_fit();
    if (!encoding_warning_.empty()) game_.warnings.push_back(std::exchange(encoding_warning_, ""));
    ++games_;
    take_.record(std::move(game_));
  }

  PgnLexer lexer_;
  std::string name_;
  RecordSink<PgnGame> take_;
  std::size_t games_ = 0;
  bool named_encoding_ = false;
  std::string encoding_warning_;

  // The game being read.
  Stage stage_ = Stage::between_games;
  PgnGame game_;
  Position position_;
  std::string_view result_;
  std::string fault_;
  Variant variant_ = Variant::unsaid;
  std::size_t depth_ = 0;
  std::size_t variation_line_ = 0;
  std::size_t setup_line_ = 0;
};

inline PgnFile collect_pgn(std::string bytes, const std::string& name) {
  const std::string text = hornbeam::detail::decode_text(std::move(bytes), name);
  PgnFile file;
  std::size_t tags = 0;
  const auto check_limits = [&] {
    if (file.games.size() + file.skipped.count <= max_records && tags <= max_tags_in_file) return;
    throw Error(name + ": exceeds the limit of a million games or ten million tags");
  };
  const auto keep = [&](PgnGame game) {
    tags += game.tags.size() + game.warnings.size();
    game.offsets = std::vector<std::size_t>();  // The text that they refer to is not kept.
    file.games.push_back(std::move(game));
    check_limits();
  };
  const auto skip = [&](const std::string& fault) {
    file.skipped.add(fault);
    check_limits();
  };
  PgnParser(text, name, {keep, skip}).parse();
  return file;
}

}  // namespace detail

/// The main line of every game, up to any bad move, which gets a warning. A game that cannot be
/// read is counted as skipped and spoils no other. `name` is for messages.
inline PgnFile parse_pgn(std::string_view bytes, const std::string& name = "PGN") {
  return detail::collect_pgn(std::string(bytes), name);
}

/// Hands on the games one by one, for a collection that is too large to keep. `text` is not UTF-16.
inline void for_each_pgn_game(std::string_view text, const std::string& name,
                              const RecordSink<PgnGame>& take) {
  detail::PgnParser(text, name, take).parse();
}

inline PgnFile read_pgn(const std::filesystem::path& path) {
  const std::string name = hornbeam::detail::path_text(path);
  std::string bytes = hornbeam::detail::read_file(path, detail::max_text_megabytes);
  return hornbeam::detail::within_memory(
      name, [&] { return detail::collect_pgn(std::move(bytes), name); });
}

}  // namespace hornbeam::chess
