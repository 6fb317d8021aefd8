#include "bindings.hpp"

namespace efakit::bindings {

void register_scale(py::module_& /*module*/) {}

}  // namespace efakit::bindings
