#pragma once

#include <memory>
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

using Unlocked = nb::call_guard<nb::gil_scoped_release>;

template <class Work>
auto unlocked(Work work) {
  const nb::gil_scoped_release release;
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

/// A `Poll`. It does nothing but on the main thread.
inline void check_interrupt() {
  const Locked lock;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace hornbeam::python
