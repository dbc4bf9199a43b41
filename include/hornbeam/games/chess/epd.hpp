#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/records.hpp"
#include "hornbeam/games/chess/text.hpp"
#include "hornbeam/io/input_file.hpp"

namespace hornbeam::chess {

struct EpdOperation {
  std::string opcode{};
  std::vector<std::string> operands{};  ///< Without their quotes.

  friend bool operator==(const EpdOperation&, const EpdOperation&) = default;
};

struct EpdRecord {
  Position position{};  ///< With the clocks that `hmvc` and `fmvn` give.
  std::vector<EpdOperation> operations{};
  std::size_t line = 0;
  std::vector<std::string> warnings{};

  /// Of the first operation with this opcode, in any case. Empty if there is none.
  [[nodiscard]] std::span<const std::string> operands(std::string_view opcode) const {
    for (const EpdOperation& operation : operations) {
      if (detail::same_but_for_case(operation.opcode, opcode)) return operation.operands;
    }
    return {};
  }
};

struct EpdFile {
  std::vector<EpdRecord> records{};
  Skipped skipped{};
};

namespace detail {

inline constexpr std::size_t max_epd_line = 1 << 16;
inline constexpr std::size_t max_epd_words = 10'000'000;

/// Removes a quoted string from the front of `text`, and returns its content.
inline std::string take_quoted(std::string_view& text) {
  std::string content;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '"') {
      text.remove_prefix(at + 1);
      return content;
    }
    if (text[at] == '\\' && at + 1 < text.size() && one_of(text[at + 1], "\"\\")) ++at;
    content += text[at];
  }
  throw Error("the quote in " + quote(text) + " is not closed");
}

inline std::vector<EpdOperation> read_operations(std::string_view text) {
  std::vector<EpdOperation> operations;
  bool open = false;
  while (!(text = trim(text)).empty()) {
    if (text.front() == ';') {
      open = false;
      text.remove_prefix(1);
      continue;
    }
    std::string word;
    if (text.front() == '"') {
      word = take_quoted(text);
    } else {
      word = text.substr(0, text.find_first_of("; \t\r\n\v\f"));
      text.remove_prefix(word.size());
      if (word.ends_with(',')) word.pop_back();
    }
    if (open) {
      operations.back().operands.push_back(std::move(word));
    } else {
      operations.push_back({.opcode = std::move(word)});
    }
    open = true;
  }
  return operations;
}

/// Takes the four fields of a position, and the two clocks if it is a whole FEN.
inline std::vector<std::string> take_fen_fields(std::string_view& line) {
  std::vector<std::string> fields;
  std::string_view head = line.substr(0, line.find(';'));
  while (fields.size() < 6) {
    const std::size_t before = head.size();
    const std::string_view word = take_word(head);
    if (word.empty() || (fields.size() >= 4 && is_letter(word.front()))) break;
    fields.emplace_back(word);
    line.remove_prefix(before - head.size());
  }
  return fields;
}

inline std::size_t count_words(const EpdRecord& record) {
  std::size_t words = record.warnings.size();
  for (const EpdOperation& operation : record.operations) words += 1 + operation.operands.size();
  return words;
}

/// One line of EPD, or a FEN with or without operations after it.
inline EpdRecord parse_epd_line(std::string_view line, const FenOptions& options = {}) {
  if (line.size() > max_epd_line) throw Error("the line is longer than the limit of 64 KB");
  const std::string bytes = plain_text(line);
  const std::string plain = hornbeam::detail::valid_utf8(bytes);
  std::string_view rest = plain;
  std::vector<std::string> fields = take_fen_fields(rest);
  EpdRecord record{.operations = read_operations(rest)};
  for (const auto& [index, opcode] : {std::pair{4U, "hmvc"}, std::pair{5U, "fmvn"}}) {
    if (record.operands(opcode).empty()) continue;
    fields.resize(std::max<std::size_t>(fields.size(), index + 1), "-");
    fields[index] = record.operands(opcode).front();
  }
  std::string fen;
  for (const std::string& field : fields) fen += field + ' ';
  record.position = parse_fen(fen, options, &record.warnings);
  if (plain != bytes) record.warnings.emplace_back(hornbeam::detail::not_utf8);
  return record;
}

}  // namespace detail

/// As `parse_epd`, but hands on the records one by one. `text` is not UTF-16.
inline void for_each_epd_record(std::string_view text, const std::string& name,
                                const FenOptions& options, const RecordSink<EpdRecord>& take) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(detail::line_break(text));
    if (line.starts_with(hornbeam::detail::byte_order_mark)) line.remove_prefix(3);
    line = detail::trim(line, " \t\v\f\x1A");
    if (line.empty() || line.starts_with('#') || line.starts_with("//")) continue;
    EpdRecord record;
    try {
      record = detail::parse_epd_line(line, options);
    } catch (const Error& error) {
      take.skipped(detail::at_line(name, number) + error.what());
      continue;
    }
    record.line = number;
    for (std::string& warning : record.warnings) warning.insert(0, detail::at_line(name, number));
    take.record(std::move(record));
  }
}

/// One record a line. Empty lines and comments (# or //) are passed over; any other line that is
/// not a position is counted as skipped. `name` is for messages.
inline EpdFile parse_epd(std::string_view bytes, const std::string& name = "EPD",
                         const FenOptions& options = {}) {
  EpdFile file;
  std::size_t words = 0;
  const auto check_limits = [&] {
    if (file.records.size() + file.skipped.count > detail::max_records ||
        words > detail::max_epd_words) {
      throw Error(name + ": exceeds the limit of a million lines or ten million operands");
    }
  };
  const auto keep = [&](EpdRecord record) {
    words += detail::count_words(file.records.emplace_back(std::move(record)));
    check_limits();
  };
  const auto skip = [&](const std::string& fault) {
    file.skipped.add(fault);
    check_limits();
  };
  for_each_epd_record(hornbeam::detail::decode_text(std::string(bytes), name), name, options,
                      {keep, skip});
  return file;
}

inline EpdFile read_epd(const std::filesystem::path& path, const FenOptions& options = {}) {
  const std::string name = hornbeam::detail::path_text(path);
  const std::string bytes = hornbeam::detail::read_file(path, detail::max_text_megabytes);
  return hornbeam::detail::within_memory(name, [&] { return parse_epd(bytes, name, options); });
}

}  // namespace hornbeam::chess
