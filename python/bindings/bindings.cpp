#include "bindings.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace efakit::bindings {
namespace {

using Doubles = py::array_t<double, py::array::f_style | py::array::forcecast>;

py::array frozen(py::array array) {
  py::detail::array_proxy(array.ptr())->flags &= ~py::detail::npy_api::NPY_ARRAY_WRITEABLE_;
  return array;
}

template <class T>
std::optional<DataView> typed_view(py::handle source) {
  if (!py::isinstance<py::array_t<T, 0>>(source)) return {};
  const auto array = py::reinterpret_borrow<py::array>(source);
  constexpr auto size = static_cast<Index>(sizeof(T));
  if (array.ndim() != 2 || reinterpret_cast<std::uintptr_t>(array.data()) % alignof(T) != 0) return {};
  for (const Index axis : {0, 1}) {
    if (array.shape(axis) > 1 && array.strides(axis) % size != 0) return {};
  }
  return DataView(static_cast<const T*>(array.data()), array.shape(0), array.shape(1),
                  array.strides(0) / size, array.strides(1) / size);
}

/// Returns call(), a call of Python's C API that may wait for the GIL.
///
/// While the interpreter shuts down, Python before 3.14 ends a daemon thread that asks for the GIL, with
/// pthread_exit. That unwinds the stack, which aborts the process at the first destructor or catch (...), and
/// frees Python objects without the GIL. So the thread stops here for good, as Python 3.14 has it do.
/// Inlined into a destructor, this would lose its clean-up to std::terminate.
template <class Call>
PYBIND11_NOINLINE auto or_sleep_at_exit(const Call& call) {
  struct Sleeper {
    bool has_returned = false;
    ~Sleeper() {
      while (!has_returned) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } sleeper;
  const auto result = call();
  sleeper.has_returned = true;
  return result;
}

void take_gil(PyThreadState* thread) {
  or_sleep_at_exit([thread] {
    PyEval_RestoreThread(thread);
    return true;
  });
}

// Windows ends such a thread without unwinding, and frees the stack that its workers still read. So from
// Python's atexit on, no computation asks for the GIL until its workers are gone.
std::atomic<bool> is_exiting{false};
std::atomic<int> n_reporting{0};

struct Reporting {
  Reporting() { ++n_reporting; }
  ~Reporting() { --n_reporting; }
  Reporting(const Reporting&) = delete;
  Reporting& operator=(const Reporting&) = delete;
};

/// Null if `source` cannot be converted. NumPy gives up the GIL while it copies.
py::array doubles_from(py::handle source) {
  using Api = py::detail::npy_api;
  constexpr int flags =
      Api::NPY_ARRAY_ENSUREARRAY_ | Api::NPY_ARRAY_F_CONTIGUOUS_ | Api::NPY_ARRAY_FORCECAST_;
  const Api& api = Api::get();
  PyObject* type = py::dtype::of<double>().release().ptr();
  PyObject* array =
      or_sleep_at_exit([&] { return api.PyArray_FromAny_(source.ptr(), type, 0, 0, flags, nullptr); });
  if (array == nullptr) PyErr_Clear();
  return py::reinterpret_steal<py::array>(array);
}

}  // namespace

py::object call_python(py::handle function, const py::tuple& arguments) {
  PyObject* result = or_sleep_at_exit([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

void stop_reporting() {
  is_exiting = true;
  const py::gil_scoped_release release;
  // A progress bar may be stuck, so this gives up after a second.
  for (int waited = 0; n_reporting > 0 && waited < 1000; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

Computation::Computation(Threads n_threads, py::handle bar)
    : bar_(bar),
      scope_({.n_threads = n_threads.count,
              .on_progress = [this](Index done, Index total) { report(done, total); }}),
      thread_(PyEval_SaveThread()) {}

Computation::~Computation() { take_gil(thread_); }

void Computation::report(Index done, Index total) const {
  const Reporting reporting;
  if (is_exiting) return;
  // Not py::gil_scoped_acquire, which looks the thread up in an interpreter that may be gone.
  take_gil(thread_);
  try {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (total > 0 && bar_ && !bar_.is_none()) call_python(bar_, py::make_tuple(done, total));
  } catch (...) {
    PyEval_SaveThread();
    throw;
  }
  PyEval_SaveThread();
}

py::array read_only(const Matrix& matrix, py::handle owner) {
  return frozen(Doubles({matrix.rows(), matrix.cols()}, matrix.data(), owner));
}

py::array read_only(const Vector& vector, py::handle owner) {
  return frozen(Doubles(std::ssize(vector), vector.data(), owner));
}

std::optional<DataView> view_of(py::handle source) {
  const auto doubles = typed_view<double>(source);
  return doubles ? doubles : typed_view<float>(source);
}

bool copy_from(py::handle source, Matrix& matrix) {
  if (const auto view = typed_view<double>(source); view && view->row_stride() != 1) {
    // Bands of rows stay in the cache while they are transposed.
    constexpr Index band = 64;
    matrix = Matrix(view->rows(), view->cols());
    for (Index first = 0; first < matrix.rows(); first += band) {
      const Index end = std::min(first + band, matrix.rows());
      for (Index j = 0; j < matrix.cols(); ++j) {
        for (Index i = first; i < end; ++i) matrix(i, j) = (*view)(i, j);
      }
    }
    return true;
  }
  const auto array = doubles_from(source);
  if (!array || array.ndim() != 2) return false;
  matrix = Matrix(array.shape(0), array.shape(1));
  std::copy_n(reinterpret_cast<const char*>(array.data()), array.nbytes(),
              reinterpret_cast<char*>(matrix.data()));
  return true;
}

bool copy_from(py::handle source, Vector& vector) {
  const auto array = doubles_from(source);
  if (!array || array.ndim() != 1) return false;
  vector.resize(static_cast<std::size_t>(array.size()));
  std::copy_n(reinterpret_cast<const char*>(array.data()), array.nbytes(),
              reinterpret_cast<char*>(vector.data()));
  return true;
}

}  // namespace efakit::bindings
