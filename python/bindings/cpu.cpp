// Tells the package which core this processor can run, before either is loaded.
#include <Python.h>

namespace {

bool supports_avx2() {
#if defined(__x86_64__) && defined(__GNUC__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

PyModuleDef definition{
    PyModuleDef_HEAD_INIT, "_cpu", nullptr, 0, nullptr, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__cpu() {
  PyObject* module = PyModule_Create(&definition);
  if (module != nullptr &&
      PyModule_AddObjectRef(module, "has_avx2", supports_avx2() ? Py_True : Py_False) < 0) {
    Py_CLEAR(module);
  }
  return module;
}
