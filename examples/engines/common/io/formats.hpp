#pragma once

#include "hornbeam/io/gzip.hpp"
#include "hornbeam/io/safetensors.hpp"
#include "hornbeam/nets/file_kind.hpp"

// Gzip, safetensors and telling network files apart. Unlike files.hpp, this needs zlib.
namespace hornbeam::tools {

using hornbeam::detail::ByteReader;
using hornbeam::detail::file_kind;
using hornbeam::detail::FileKind;
using hornbeam::detail::Safetensors;
using hornbeam::detail::serialise;

}  // namespace hornbeam::tools
