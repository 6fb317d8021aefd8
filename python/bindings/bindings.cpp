#include "bindings.hpp"

#include <algorithm>
#include <cstdint>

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

}  // namespace

Execution interruptible(Threads n_threads, py::handle bar) {
  return {.n_threads = n_threads.count, .on_progress = [bar](Index done, Index total) {
            const py::gil_scoped_acquire held;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            if (total > 0 && bar && !bar.is_none()) bar(done, total);
          }};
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
  const auto array = Doubles::ensure(source);
  if (!array || array.ndim() != 2) return false;
  matrix = Matrix(array.shape(0), array.shape(1));
  std::copy_n(reinterpret_cast<const char*>(array.data()), array.nbytes(),
              reinterpret_cast<char*>(matrix.data()));
  return true;
}

bool copy_from(py::handle source, Vector& vector) {
  const auto array = Doubles::ensure(source);
  if (!array || array.ndim() != 1) return false;
  vector.resize(static_cast<std::size_t>(array.size()));
  std::copy_n(reinterpret_cast<const char*>(array.data()), array.nbytes(),
              reinterpret_cast<char*>(vector.data()));
  return true;
}

}  // namespace efakit::bindings
