#include <cstdlib>
#include <exception>
#include <string>
#include <vector>

#include "efakit/errors.hpp"
#include "efakit/instruction_set.hpp"
#include "findings.hpp"
#include "sparse.hpp"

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
void check_instruction_set() {
  const std::string level = efakit::instruction_set();
  if (level.empty()) throw py::import_error("efakit was built for a newer processor. Build it again here.");
  const char* const wanted = std::getenv("EFAKIT_ISA");
  if (wanted != nullptr && *wanted != 0 && wanted != level) {
    std::string listed;
    for (const char* name : efakit::usable_instruction_sets())
      listed.append(listed.empty() ? "" : ", ").append(name);
    throw py::import_error(std::string("EFAKIT_ISA=") + wanted +
                           " cannot run here. Choose one of: " + listed + ".");
  }
}

void register_instruction_sets(py::module_& module) {
  module.def("instruction_set", efakit::instruction_set);
  module.def("usable_instruction_sets", [] {
    const auto names = efakit::usable_instruction_sets();
    return std::vector<std::string>(names.begin(), names.end());
  });
}

/// Where a library holds only one level, `_core` has the lowest, and each other level is a module beside it.
/// Returns whether `module` took the contents of such a one.
bool defer_to_faster_module([[maybe_unused]] py::module_& module) {
#ifdef EFAKIT_HAS_FASTER_MODULES
  const std::string level = efakit::instruction_set();
  if (level != efakit::usable_instruction_sets().front()) {
    const py::dict contents = py::module_::import(("efakit._core_" + level).c_str()).attr("__dict__");
    for (const auto [name, value] : contents) module.attr("__dict__").attr("setdefault")(name, value);
    return true;
  }
#endif
  return false;
}

}  // namespace

// No object of the core changes once Python can share it, so the module needs no GIL.
PYBIND11_MODULE(EFAKIT_MODULE, module, py::mod_gil_not_used()) {
  using namespace efakit::bindings;
  check_instruction_set();
  if (defer_to_faster_module(module)) return;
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
  register_sparse(module);
}
