#include "bindings.hpp"

namespace efakit::bindings {

void register_simulation(py::module_& /*module*/) {}

}  // namespace efakit::bindings
