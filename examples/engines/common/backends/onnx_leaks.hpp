#pragma once

// ONNX Runtime loses 32 bytes once, when it asks what processor it runs on. This tells
// LeakSanitizer to let that pass, and nothing else. Include it in one source file of a program.

// NOLINTBEGIN(*-identifier, *-naming, misc-definitions-in-headers): the sanitizer looks for these.
extern "C" const char* __lsan_default_suppressions() { return "leak:cpuinfo_*_init"; }
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
// NOLINTEND(*-identifier, *-naming, misc-definitions-in-headers)
