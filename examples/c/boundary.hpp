#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <new>
#include <string>
#include <string_view>

#include "c/engine.hpp"
#include "engines/common/io/text.hpp"

/// Where exceptions become a status and a message, and arguments are checked.
namespace hornbeam::c {

/// Of a fixed size, so that a lack of memory can be reported too.
inline thread_local std::array<char, 2048> last_message{};

/// Runs `work`. If that throws an `Error` without a status of its own, the result is `usual`.
template <class Work>
hornbeam_status guarded(const char* function, hornbeam_status usual, const Work& work) noexcept {
  const auto fail = [function](hornbeam_status status, const char* cause) {
    std::snprintf(last_message.data(), last_message.size(), "%s: %s", function, cause);
    return status;
  };
  try {
    work();
    return HORNBEAM_OK;
  } catch (const Failure& failure) {
    return fail(failure.status, failure.what());
  } catch (const Error& error) {
    return fail(usual, error.what());
  } catch (const std::bad_alloc&) {
    return fail(HORNBEAM_OUT_OF_MEMORY, "there is not enough memory");
  } catch (const std::exception& error) {
    return fail(HORNBEAM_FAILED, error.what());
  } catch (...) {
    return fail(HORNBEAM_FAILED, "a callback threw an exception");
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer != nullptr) return pointer;
  throw Failure(HORNBEAM_BAD_ARGUMENT, std::string("`") + name + "` is null");
}

/// The place of `given` among the names.
inline std::size_t choice(const char* argument, std::string_view given,
                          std::initializer_list<std::string_view> names) {
  const auto* const found = std::ranges::find(names, given);
  if (found != names.end()) return found - names.begin();
  std::string message = std::string("`") + argument + "` is " + tools::quote(given);
  message += ", and not one of";
  for (const std::string_view name : names) message.append(" ").append(name);
  throw Failure(HORNBEAM_BAD_ARGUMENT, message);
}

}  // namespace hornbeam::c
