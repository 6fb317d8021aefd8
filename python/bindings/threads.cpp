#include "bindings.hpp"

namespace efakit::bindings {
namespace {

/// Within `with ThreadLimit(n)`, n stands for every n_threads that is None.
struct ThreadLimit {
  explicit ThreadLimit(Threads threads) : n_threads(threads.count) {}

  int n_threads;
  std::optional<ExecutionScope> scope;
};

}  // namespace

void register_threads(py::module_& module) {
  py::module_::import("atexit").attr("register")(py::cpp_function(stop_reporting));
  py::class_<ThreadLimit>(module, "ThreadLimit", py::module_local())
      .def(py::init<Threads>(), py::arg("n_threads"))
      .def("__enter__", [](ThreadLimit& limit) { limit.scope.emplace(Execution{limit.n_threads, {}}); })
      .def("__exit__", [](ThreadLimit& limit, py::handle /*type*/, py::handle /*error*/,
                          py::handle /*trace*/) { limit.scope.reset(); });
}

}  // namespace efakit::bindings
