#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/games/chess/pgn_annotations.hpp"

/// Writes an engine's notes into a user's PGN, which otherwise stays as it is.
namespace hornbeam::chess {

/// On one move. All text is printable ASCII without braces, square brackets or backslashes.
struct PgnNote {
  std::string eval{};       ///< For `[%eval]`, from White's view: "0.35" or "#-3".
  int nag = 0;              ///< From 1 to 6. It is left out if the user has assessed the move.
  std::string remark{};     ///< One sentence, without its full stop.
  std::string variation{};  ///< Moves in place of this one, such as "12...Nf6 13.e5".
};

struct PgnNotes {
  std::vector<std::size_t> offsets{};  ///< The game's `PgnGame::offsets`.
  std::vector<PgnNote> moves{};        ///< For its first moves.
};

namespace detail {

// Commands in comments, which tell our notes from the user's when a file comes back.
inline constexpr std::string_view plies_command = "hbplies";  ///< So many moves have our eval.
inline constexpr std::string_view nag_command = "hbnag";      ///< Our NAG.
inline constexpr std::string_view remark_command = "hbtext";  ///< The checksum of our remark.
inline constexpr std::string_view line_command = "hbline";    ///< Ends our variation, likewise.
inline constexpr std::string_view eval_command = "hbeval";    ///< An eval that ours has displaced.

inline std::string command_text(std::string_view name, const std::string& argument) {
  return "[%" + std::string(name) + ' ' + argument + "] ";
}

inline std::string_view argument_of(std::string_view command, std::string_view name) {
  return trim(TextSpan{2 + name.size(), command.find(']')}.of(command));
}

/// Removes a command, and returns its argument if that is a number.
inline std::optional<int> take_command(PgnAnnotations& annotations, std::string_view name) {
  const std::string found = annotations.take_from_comments(
      [name](std::string_view comment) { return find_command(comment, name); });
  if (found.empty()) return std::nullopt;
  return to_count(argument_of(found, name));
}

/// Without the numbers of the moves, which programs write differently.
inline std::string line_checksum(std::string_view moves) {
  hornbeam::detail::NoteChecksum checksum;
  while (!moves.empty()) {
    const std::string_view word = take_word(moves);
    checksum.add(word.substr(word.rfind('.') + 1));
  }
  return checksum.text();
}

/// Not so once the user has changed a move, or added a move, a sign or a word.
inline bool is_our_variation(const PgnAnnotations::Piece& piece) {
  if (piece.kind != PgnAnnotations::Kind::variation) return false;
  const std::string_view line = trim(PgnAnnotations::inside(piece));
  const std::size_t brace = line.find_first_of("{($!?;");
  if (brace == line.npos || line[brace] != '{' || !line.ends_with('}')) return false;
  const std::string_view comment = trim(TextSpan{brace + 1, line.size() - 1}.of(line));
  return !comment.empty() && find_command(comment, line_command).size() == comment.size() &&
         argument_of(comment, line_command) == line_checksum(line.substr(0, brace));
}

inline void remove_note(PgnAnnotations& annotations, bool has_our_eval) {
  using Piece = PgnAnnotations::Piece;
  const auto erase_first = [&](auto matches) {
    const auto piece = std::ranges::find_if(annotations.pieces, matches);
    if (piece != annotations.pieces.end()) annotations.erase(piece - annotations.pieces.begin());
  };
  if (has_our_eval) take_command(annotations, "eval");
  annotations.rename_commands(eval_command, "eval");
  erase_first(is_our_variation);
  if (const std::optional<int> checksum = take_command(annotations, remark_command)) {
    annotations.take_from_comments([&](std::string_view comment) {
      return hornbeam::detail::find_remark(comment, std::to_string(*checksum));
    });
  }
  if (const std::optional<int> nag = take_command(annotations, nag_command))
    erase_first([&](const Piece& piece) { return piece.text == '$' + std::to_string(*nag); });
}

/// `before` is the text up to the end of the move, which may have a suffix such as `!?`.
inline bool is_assessed(std::string_view before, const PgnAnnotations& annotations) {
  const auto assesses = [](std::string_view sign) {
    if (!sign.starts_with('$')) return sign.find_first_of("!?") != sign.npos;
    return sign.size() == 2 && sign[1] >= '1' && sign[1] <= '6';
  };
  if (assesses(before.substr(before.find_last_of(" \t\r\n})") + 1))) return true;
  return std::ranges::any_of(annotations.pieces, [&](const PgnAnnotations::Piece& piece) {
    return piece.kind == PgnAnnotations::Kind::sign && assesses(piece.text);
  });
}

/// Where a move stands in its file.
struct MoveSetting {
  bool is_assessed = false;
  /// A game without tags follows. The comments may be that game's, and their lines set it apart.
  bool precedes_game = false;
  std::string more_commands{};
};

inline void add_note(PgnAnnotations& annotations, const PgnNote& note, const MoveSetting& setting) {
  using enum PgnAnnotations::Kind;
  hornbeam::detail::check_note_text(note.eval);
  hornbeam::detail::check_note_text(note.variation, "();$%!?*");
  if (note.nag < 0 || note.nag > 6)
    throw Error("a note's NAG must be from 0 to 6, not " + std::to_string(note.nag));
  const int nag = setting.is_assessed ? 0 : note.nag;
  std::string text = note.eval.empty() ? "" : command_text("eval", note.eval);
  if (!note.remark.empty()) {
    const std::string remark = hornbeam::detail::signed_remark(note.remark);
    text +=
        remark + ' ' + command_text(remark_command, hornbeam::detail::NoteChecksum(remark).text());
  }
  if (nag > 0) text += command_text(nag_command, std::to_string(nag));
  text += setting.more_commands;

  annotations.rename_commands("eval", eval_command);
  const auto& pieces = annotations.pieces;
  std::size_t index = 0;
  while (index < pieces.size() && pieces[index].kind == sign) ++index;
  if (nag > 0) annotations.insert(index++, sign, '$' + std::to_string(nag));
  if (!text.empty()) annotations.insert(index++, comment, "{ " + text + '}');
  if (note.variation.empty()) return;
  const std::string end = command_text(line_command, line_checksum(note.variation));
  annotations.insert(setting.precedes_game ? index : pieces.size(), variation,
                     '(' + note.variation + " { " + end + "})");
}

/// Calls `visit(ply, annotations)` for what precedes the first move, at ply 0, and for what follows
/// each move, without any notes of ours.
template <class Visit>
void for_each_ply(std::string_view text, std::span<const std::size_t> offsets, Visit visit) {
  if (offsets.size() < 2 || !std::ranges::is_sorted(offsets) || offsets.back() > text.size())
    throw Error("the offsets are not those of a game in this PGN");
  std::size_t our_plies = 0;
  for (std::size_t ply = 0; ply + 1 < offsets.size(); ++ply) {
    PgnAnnotations annotations(TextSpan{offsets[ply], offsets[ply + 1]}.of(text));
    if (ply == 1) our_plies = take_command(annotations, plies_command).value_or(0);
    if (ply > 0) remove_note(annotations, ply <= our_plies);
    visit(ply, annotations);
  }
}

}  // namespace detail

/// `text` with notes on some of its games, which must be in the order of the text. The notes of an
/// earlier call are removed from those games. An `[%eval]` from elsewhere stays, as `[%hbeval]`.
inline std::string annotate_pgn(std::string_view text, std::span<const PgnNotes> games) {
  const std::string_view line_break = hornbeam::detail::line_break_of(text);
  std::string out;
  std::size_t done = 0;
  for (const PgnNotes& game : games) {
    const std::vector<PgnNote>& notes = game.moves;
    if (notes.size() + 2 > game.offsets.size() || game.offsets.front() < done)
      throw Error("annotate_pgn: the games are out of order, or one has more notes than moves");
    detail::for_each_ply(text, game.offsets, [&](std::size_t ply, auto& annotations) {
      if (ply == 0) out += detail::TextSpan{done, game.offsets.front()}.of(text);
      if (ply > 0 && ply <= notes.size()) {
        const bool is_last = ply + 2 == game.offsets.size();
        detail::MoveSetting setting{
            .is_assessed = is_assessed(out, annotations),
            .precedes_game = is_last && text.substr(game.offsets.back()).starts_with("1.")};
        if (ply == 1)
          setting.more_commands =
              detail::command_text(detail::plies_command, std::to_string(notes.size()));
        add_note(annotations, notes[ply - 1], setting);
      }
      annotations.write(out, line_break);
    });
    done = game.offsets.back();
  }
  return out.append(text.substr(done));
}

/// What the user has written before a game's first move, and then after each move of its main line.
/// It is in UTF-8, on one line, without commands such as `[%clk]`.
inline std::vector<std::string> pgn_comments(std::string_view text,
                                             std::span<const std::size_t> offsets) {
  using detail::PgnAnnotations;
  std::vector<std::string> comments;
  detail::for_each_ply(text, offsets, [&](std::size_t /*ply*/, const PgnAnnotations& annotations) {
    std::string words;
    for (const PgnAnnotations::Piece& piece : annotations.pieces) {
      if (piece.kind != PgnAnnotations::Kind::comment) continue;
      for (std::string_view rest = PgnAnnotations::inside(piece); !rest.empty();) {
        const detail::TextSpan command = detail::find_command(rest, "");
        std::string_view plain = command.size() > 0 ? rest.substr(0, command.begin) : rest;
        rest.remove_prefix(plain.size() + command.size());
        for (plain = detail::trim(plain); !plain.empty();)
          words.append(words.empty() ? "" : " ").append(detail::take_word(plain));
      }
    }
    comments.push_back(hornbeam::detail::valid_utf8(words));
  });
  return comments;
}

}  // namespace hornbeam::chess
