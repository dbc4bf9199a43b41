#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include "engines/common/io/text.hpp"
#include "engines/common/system/console.hpp"

namespace hornbeam::tools {
namespace {

/// The console outlives the program, so it gets its code pages back.
void use_utf8_until_exit() {
  static const UINT input = GetConsoleCP();
  static const UINT output = GetConsoleOutputCP();
  SetConsoleCP(CP_UTF8);
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] {
    std::fflush(stdout);
    SetConsoleCP(input);
    SetConsoleOutputCP(output);
  });
}

}  // namespace

std::vector<std::string> start_console(int /*argc*/, char** /*argv*/) {
  use_utf8_until_exit();
  // Text mode would mangle UTF-16 input, and add a return to each line, which GTP forbids.
  for (const int file : {0, 1, 2}) {
    if (_isatty(file) == 0) _setmode(file, _O_BINARY);
  }
  // `argv` is in the system's code page, which lacks most letters.
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(path_text(words[i]));
  LocalFree(static_cast<void*>(words));
  return arguments;
}

bool output_is_closed() {
  HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
  DWORD written = 0;
  return GetFileType(output) == FILE_TYPE_PIPE && !WriteFile(output, "", 0, &written, nullptr);
}

Window window_of(Stream stream) {
  HANDLE handle = GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleMode(handle, &mode) || !GetConsoleScreenBufferInfo(handle, &screen) ||
      !SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING)) {
    return {};
  }
  const SMALL_RECT& shown = screen.srWindow;
  return {static_cast<std::size_t>(shown.Right - shown.Left + 1),
          std::max<std::size_t>(shown.Bottom - shown.Top + 1, 2)};
}

}  // namespace hornbeam::tools
