#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include <nanobind/nanobind.h>

namespace hornbeam::python {

namespace nb = nanobind;

/// Holds the GIL, on any thread, whether or not that has it already.
class Locked {
 public:
  Locked() = default;
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { PyGILState_Release(state_); }

 private:
  /// Without it, Python would make and destroy its record of one of our threads for each call.
  class KnownThread {
   public:
    KnownThread() = default;
    KnownThread(const KnownThread&) = delete;
    KnownThread& operator=(const KnownThread&) = delete;
    ~KnownThread() {
      PyEval_RestoreThread(record_);
      PyGILState_Release(first_);
    }

   private:
    PyGILState_STATE first_ = PyGILState_Ensure();
    PyThreadState* record_ = PyEval_SaveThread();
  };

  static PyGILState_STATE lock() {
    if (PyGILState_GetThisThreadState() == nullptr) {
      thread_local const KnownThread known;
    }
    return PyGILState_Ensure();
  }

  PyGILState_STATE state_ = lock();
};

/// Python ends a thread that asks for the GIL during the shutdown, which C++ does not survive. So
/// calls on daemon threads are ended before that, as by Ctrl-C. The GIL guards this.
struct Shutdown {
  static inline int calls = 0;
  static inline std::optional<std::thread::id> by_thread;

  static void end_this_call_if_begun() {
    if (!by_thread || by_thread == std::this_thread::get_id()) return;
    PyErr_SetNone(PyExc_SystemExit);
    throw nb::python_error();
  }

  /// For `atexit`. It does not wait for ever, since a call may be stuck in the user's code.
  static void begin() {
    by_thread = std::this_thread::get_id();
    for (int left = 500; left > 0 && calls > 0; --left) {
      const nb::gil_scoped_release release;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
};

/// Releases the GIL for the length of a call from Python.
class Released {
  struct Counted {
    Counted() {
      Shutdown::end_this_call_if_begun();
      ++Shutdown::calls;
    }
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    ~Counted() { --Shutdown::calls; }
  };

  Counted counted_;
  nb::gil_scoped_release release_;
};

using Unlocked = nb::call_guard<Released>;

template <class Work>
auto unlocked(Work work) {
  const Released released;
  return work();
}

/// Can be copied and dropped on any thread.
inline std::shared_ptr<PyObject> share(nb::object object) {
  return {object.release().ptr(), [](PyObject* kept) {
            const nb::gil_scoped_acquire lock;
            Py_DECREF(kept);
          }};
}

inline nb::handle shared(const std::shared_ptr<void>& object) {
  return static_cast<PyObject*>(object.get());
}

/// Throws what Python has raised, if a call of its C interface has returned null.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// A `Poll` for the thread that Python has called on. Only the main one hears of Ctrl-C.
inline void check_interrupt() {
  const Locked lock;
  Shutdown::end_this_call_if_begun();
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace hornbeam::python
