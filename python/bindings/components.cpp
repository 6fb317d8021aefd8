#include "bindings.hpp"

namespace efakit::bindings {

void register_components(py::module_& /*module*/) {}

}  // namespace efakit::bindings
