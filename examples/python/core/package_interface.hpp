#pragma once

#include <memory>
#include <vector>

#include "python/core/rules.hpp"

// What the module and a game's own package agree on. C++ objects pass between the two, so the
// package must have been compiled with the same headers and the same kind of standard library.
namespace hornbeam::python {

struct PackagedGame {
  std::shared_ptr<const Rules> rules;
  bool encodes = true;
};

using Package = std::vector<PackagedGame>;

#if defined(_LIBCPP_VERSION) && _LIBCPP_ABI_VERSION == 1
#define HORNBEAM_STANDARD_LIBRARY "libc++"
#elif defined(_LIBCPP_VERSION)
#define HORNBEAM_STANDARD_LIBRARY "libc++ with its unstable ABI"
#elif defined(_GLIBCXX_DEBUG)
#define HORNBEAM_STANDARD_LIBRARY "libstdc++ in debug mode"
#elif defined(__GLIBCXX__) && _GLIBCXX_USE_CXX11_ABI
#define HORNBEAM_STANDARD_LIBRARY "libstdc++"
#elif defined(__GLIBCXX__)
#define HORNBEAM_STANDARD_LIBRARY "libstdc++ with its old ABI"
#else
#define HORNBEAM_STANDARD_LIBRARY "another standard library"
#endif

/// Equal in two binaries only if they may share objects. CMake defines HORNBEAM_HEADERS as the
/// version and a hash of the headers.
constexpr const char* interface_stamp = HORNBEAM_HEADERS " and " HORNBEAM_STANDARD_LIBRARY;

#undef HORNBEAM_STANDARD_LIBRARY

}  // namespace hornbeam::python
