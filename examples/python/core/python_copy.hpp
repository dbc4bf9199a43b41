#pragma once

#include "python/core/python_lock.hpp"

namespace hornbeam::python {

/// `copy.deepcopy` for an object that has nothing but a `__dict__`. Numbers, strings, tuples of
/// them, and lists take a tenth of the time; all else goes to `deepcopy`.
class PlainCopy {
 public:
  static nb::object of(nb::handle object, nb::handle deepcopy) {
    PyTypeObject* type = Py_TYPE(object.ptr());
    const PlainCopy copy(object, checked(type->tp_alloc(type, 0)), deepcopy);
    const nb::object fields = checked(PyObject_GenericGetDict(object.ptr(), nullptr));
    const nb::object copies = checked(PyDict_New());
    PyObject* name = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t place = 0; PyDict_Next(fields.ptr(), &place, &name, &value) != 0;)
      copies[nb::handle(name)] = copy.part(value, 0);
    if (PyObject_GenericSetDict(copy.made_.ptr(), copies.ptr(), nullptr) != 0)
      throw nb::python_error();
    return copy.made_;
  }

  static bool is_constant(PyObject* value, int depth) {
    if (PyLong_CheckExact(value) || value == Py_None || PyBool_Check(value) ||
        PyUnicode_CheckExact(value) || PyFloat_CheckExact(value) || PyBytes_CheckExact(value)) {
      return true;
    }
    if (!PyTuple_CheckExact(value) || depth == max_depth) return false;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(value); ++i) {
      if (!is_constant(PyTuple_GET_ITEM(value, i), depth + 1)) return false;
    }
    return true;
  }

 private:
  static constexpr int max_depth = 8;

  PlainCopy(nb::handle original, nb::object made, nb::handle deepcopy)
      : original_(original), made_(std::move(made)), deepcopy_(deepcopy) {}

  /// A list with one reference cannot be met again, so `deepcopy` need not hear of its copy.
  [[nodiscard]] nb::object part(PyObject* value, int depth) const {
    if (is_constant(value, depth)) return nb::borrow(value);
    if (!PyList_CheckExact(value) || Py_REFCNT(value) > 1 || depth == max_depth)
      return deepcopy_(nb::handle(value), memo());
    nb::object list = checked(PyList_New(PyList_GET_SIZE(value)));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list.ptr()); ++i)
      PyList_SET_ITEM(list.ptr(), i, part(PyList_GET_ITEM(value, i), depth + 1).release().ptr());
    return list;
  }

  [[nodiscard]] nb::handle memo() const {
    if (memo_.is_valid()) return memo_;
    memo_ = checked(PyDict_New());
    memo_[checked(PyLong_FromVoidPtr(original_.ptr()))] = made_;
    return memo_;
  }

  nb::handle original_;
  nb::object made_;
  nb::handle deepcopy_;
  mutable nb::object memo_;
};

}  // namespace hornbeam::python
