#include <python/core/package.hpp>

hornbeam::python::Package hornbeam::python::package() { return {}; }
