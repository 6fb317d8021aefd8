#include <cstdlib>
#include <exception>
#include <string>
#include <vector>

#include "efakit/errors.hpp"
#include "efakit/instruction_set.hpp"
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

/// The library passes over a level that it cannot use. An import can say so.
void register_instruction_sets(py::module_& module) {
  const std::string level = efakit::instruction_set();
  if (level.empty()) throw py::import_error("efakit was built for a newer processor. Build it again here.");
  const auto names = efakit::usable_instruction_sets();
  const char* const wanted = std::getenv("EFAKIT_ISA");
  if (wanted != nullptr && *wanted != 0 && wanted != level) {
    std::string listed;
    for (const char* name : names) listed.append(listed.empty() ? "" : ", ").append(name);
    throw py::import_error(std::string("EFAKIT_ISA=") + wanted +
                           " cannot run here. Choose one of: " + listed + ".");
  }
  module.def("instruction_set", efakit::instruction_set);
  module.def("usable_instruction_sets",
             [names] { return std::vector<std::string>(names.begin(), names.end()); });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  using namespace efakit::bindings;
  register_instruction_sets(module);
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
  register_simulation(module);
  register_scale(module);
  register_storage(module);
}
