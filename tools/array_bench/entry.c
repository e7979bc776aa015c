/* A Python extension that makes one call. NumPy and PyTorch are entered in this way too, while
 * ctypes would add more to a small call than the call takes. */

#include <Python.h>

#include "ndops/c_api.h"

/* Takes the addresses of an op and of its arguments, and frees the outputs. */
static PyObject* call(PyObject* module, PyObject* const* addresses, Py_ssize_t count) {
  ndops_tensor_list* results = NULL;
  (void)module;
  if (count != 2 || ndops_call(PyLong_AsVoidPtr(addresses[0]), PyLong_AsVoidPtr(addresses[1]),
                               &results, NULL) != NDOPS_OK) {
    return PyErr_Format(PyExc_RuntimeError, "a call failed");
  }
  ndops_tensor_list_release(results);
  Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit_ndops_entry(void) { /* NOLINT(readability-identifier-naming) */
  static PyMethodDef methods[] = {{"call", (PyCFunction)(void (*)(void))call, METH_FASTCALL, NULL},
                                  {NULL, NULL, 0, NULL}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "ndops_entry",
                               .m_methods = methods};
  return PyModule_Create(&module);
}
