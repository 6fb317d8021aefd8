// What every topic's bindings share: conversions, and the way into the core.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/typing.h>

#include <optional>
#include <string_view>
#include <utility>

#include "efakit/choices.hpp"
#include "efakit/execution.hpp"
#include "efakit/matrix.hpp"

namespace py = pybind11;

namespace efakit::bindings {

void register_threads(py::module_& module);
void register_sample(py::module_& module);
void register_rotation(py::module_& module);
void register_fit(py::module_& module);
void register_scoring(py::module_& module);
void register_components(py::module_& module);
void register_batch(py::module_& module);
void register_adequacy(py::module_& module);
void register_retention(py::module_& module);
void register_reliability(py::module_& module);
void register_uncertainty(py::module_& module);
void register_report(py::module_& module);
void register_study(py::module_& module);
void register_simulation(py::module_& module);
void register_scale(py::module_& module);
void register_storage(py::module_& module);

/// None, which is 0 here, or a whole number from 1.
struct Threads {
  int count = 0;
};
/// None, or a callable that takes (done, total).
using ProgressBar = py::typing::Optional<py::typing::Callable<void(Index, Index)>>;

/// function(*arguments). Use it for all that runs Python code, which may give up the GIL and, in a daemon
/// thread at exit, never get it back.
py::object call_python(py::handle function, const py::tuple& arguments);

/// While it lives, the thread does without the GIL, but for moments in which it polls for Ctrl-C and tells
/// `bar` (which may be null or None) how far the work is.
class Computation {
 public:
  Computation(Threads n_threads, py::handle bar);
  ~Computation();
  Computation(const Computation&) = delete;
  Computation& operator=(const Computation&) = delete;

 private:
  void report(Index done, Index total) const;

  py::handle bar_;
  ExecutionScope scope_;
  PyThreadState* thread_;
};

/// For Python's atexit: computations neither poll nor report any more.
void stop_reporting();

/// Runs `work` without the GIL, on `n_threads`, interruptibly. `work` must not touch Python objects.
template <class Work>
decltype(auto) compute(const Work& work, Threads n_threads = {}, py::handle bar = {}) {
  const Computation computation(n_threads, bar);
  return work();
}

/// A read-only array over memory that `owner` keeps alive.
py::array read_only(const Matrix& matrix, py::handle owner);
py::array read_only(const Vector& vector, py::handle owner);

/// Empty unless `source` is an aligned, native, two-dimensional array of float64 or float32.
std::optional<DataView> view_of(py::handle source);

bool copy_from(py::handle source, Matrix& matrix);
bool copy_from(py::handle source, Vector& vector);

/// Members are viewed in place; returned values hand their buffer to NumPy.
template <class Dense>
struct DenseCaster {
  PYBIND11_TYPE_CASTER(Dense, py::detail::const_name("numpy.typing.NDArray[numpy.float64]"));

  bool load(py::handle source, bool /*convert*/) { return copy_from(source, value); }

  static py::handle cast(Dense&& dense, py::return_value_policy /*policy*/, py::handle /*parent*/) {
    auto* kept = new Dense(std::move(dense));
    const py::capsule owner(kept, [](void* pointer) { delete static_cast<Dense*>(pointer); });
    return read_only(*kept, owner).release();
  }
  static py::handle cast(const Dense& dense, py::return_value_policy policy, py::handle parent) {
    if (policy == py::return_value_policy::reference_internal) return read_only(dense, parent).release();
    return cast(Dense(dense), policy, parent);
  }
};

}  // namespace efakit::bindings

namespace pybind11::detail {

template <>
struct type_caster<efakit::Matrix> : efakit::bindings::DenseCaster<efakit::Matrix> {};
template <>
struct type_caster<efakit::Vector> : efakit::bindings::DenseCaster<efakit::Vector> {};

/// Never converts or copies. A Sample keeps the view, and a Fit or Pca copies the Sample, so the Python
/// Sample holds the array and each Python result holds its Sample. Do not use py::keep_alive<0, N>: it does
/// not follow those copies, and pybind11 3.1 crashes in it when an argument fails to convert.
template <>
struct type_caster<efakit::DataView> {
  PYBIND11_TYPE_CASTER(efakit::DataView, const_name("numpy.typing.NDArray[numpy.floating]"));

  bool load(handle source, bool /*convert*/) {
    const auto view = efakit::bindings::view_of(source);
    if (view) value = *view;
    return view.has_value();
  }
};

template <>
struct type_caster<efakit::bindings::Threads> {
  PYBIND11_TYPE_CASTER(efakit::bindings::Threads, const_name("int | None"));

  bool load(handle source, bool /*convert*/) {
    if (source.is_none()) return true;
    make_caster<int> count;
    if (count.load(source, false)) value.count = cast_op<int>(count);
    if (value.count > 0) return true;
    throw efakit::InputError("n_threads must be 1 or more, or None, not " + repr(source).cast<std::string>() +
                             ".");
  }
};

/// Options cross the boundary by name.
template <efakit::Choice Enum>
struct type_caster_enum_type_enabled<Enum> : std::false_type {};

template <efakit::Choice Enum>
class type_caster<Enum> {
 public:
  PYBIND11_TYPE_CASTER(Enum, const_name("str"));

  bool load(handle source, bool /*convert*/) {
    value = efakit::parse<Enum>(str(source).cast<std::string_view>());
    return true;
  }
  static handle cast(Enum choice, return_value_policy /*policy*/, handle /*parent*/) {
    return str(efakit::name_of(choice)).release();
  }
};

}  // namespace pybind11::detail
