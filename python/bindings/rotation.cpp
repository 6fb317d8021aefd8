#include "bindings.hpp"

namespace efakit::bindings {

void register_rotation(py::module_& /*module*/) {}

}  // namespace efakit::bindings
