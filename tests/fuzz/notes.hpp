#pragma once

#include <string>
#include <string_view>

#include "fuzz/target.hpp"

namespace fuzz {

/// `noted` is `source` with notes, and `annotated(text, has_notes)` writes or removes them.
/// That may change spaces, and the characters in `structure`.
inline void require_only_notes_added(std::string_view source, const std::string& noted,
                                     std::string (*annotated)(std::string_view, bool),
                                     std::string_view structure = "()") {
  const auto substance = [&](std::string text) {
    std::erase_if(text, [&](char c) {
      return std::string_view(" \t\r\n\v\f").find(c) != std::string_view::npos ||
             structure.find(c) != structure.npos;
    });
    return text;
  };
  require(substance(annotated(noted, false)) == substance(std::string(source)),
          "removing the notes leaves the user's text, of: " + noted);
  require(substance(annotated(noted, true)) == substance(noted),
          "notes do not pile up in: " + noted);
}

}  // namespace fuzz
