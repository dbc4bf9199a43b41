#pragma once

#include <nanobind/stl/shared_ptr.h>

#include "python/core/convert.hpp"
#include "python/core/package_interface.hpp"

// Games in C++ that are packages of their own. `_packages.py` opens the library, which then stays
// open, and compares the stamps.
namespace hornbeam::python {

inline void bind_packages(nb::module_& module) {
  module.attr("interface_stamp") = interface_stamp;
  module.def("packaged_games", [](const nb::int_& address) {
    Package package;
    reinterpret_cast<void (*)(Package*)>(PyLong_AsVoidPtr(address.ptr()))(&package);
    nb::list games;
    for (const auto& [rules, encodes] : package)
      games.append(nb::make_tuple(game_with(rules), encodes));
    return games;
  });
}

}  // namespace hornbeam::python
