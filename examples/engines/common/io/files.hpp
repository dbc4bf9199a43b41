#pragma once

#include "hornbeam/io/input_file.hpp"
#include "hornbeam/io/output_file.hpp"

#include "engines/common/io/text.hpp"

// Reading files within a limit, and writing them whole or not at all.
namespace hornbeam::tools {

using hornbeam::detail::check_output;
using hornbeam::detail::file_behind;
using hornbeam::detail::FileStamp;
using hornbeam::detail::known_size;
using hornbeam::detail::open_file;
using hornbeam::detail::OutputFile;
using hornbeam::detail::PathList;
using hornbeam::detail::read_file;
using hornbeam::detail::read_stream;
using hornbeam::detail::read_text;
using hornbeam::detail::throw_not_written;
using hornbeam::detail::within_memory;
using hornbeam::detail::write_file;
using hornbeam::detail::os::may_write;

}  // namespace hornbeam::tools
