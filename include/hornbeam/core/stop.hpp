#pragma once

#include <functional>
#include <version>

#ifdef __cpp_lib_jthread
#include <stop_token>
#else
#include "hornbeam/core/stop_state.hpp"
#endif

/// How one thread asks another to stop. These are the standard's types wherever its library has
/// them, which libc++ does from version 20.
namespace hornbeam {

#ifdef __cpp_lib_jthread
using StopSource = std::stop_source;
using StopToken = std::stop_token;
using StopCallback = std::stop_callback<std::function<void()>>;
#else
using StopSource = detail::OwnStopSource;
using StopToken = detail::OwnStopToken;
using StopCallback = detail::OwnStopCallback;
#endif

}  // namespace hornbeam
