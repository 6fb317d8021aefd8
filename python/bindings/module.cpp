#include <exception>

#include "efakit/errors.hpp"
#include "findings.hpp"

namespace {

void translate_errors(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const efakit::InputError& error) {
    const py::object type = py::module_::import("efakit._findings").attr("InputError");
    py::set_error(type, efakit::bindings::call_python(type.attr("_of"), py::make_tuple(error.finding())));
  }
}

}  // namespace

PYBIND11_MODULE(EFAKIT_MODULE, module) {
  using namespace efakit::bindings;
  py::register_local_exception_translator(translate_errors);
  register_threads(module);
  register_sample(module);
  register_rotation(module);
  register_fit(module);
  register_components(module);
  register_scoring(module);
  register_batch(module);
  register_adequacy(module);
  register_retention(module);
  register_reliability(module);
  register_uncertainty(module);
  register_report(module);
  register_study(module);
}
