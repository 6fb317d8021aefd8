#include "bindings.hpp"

namespace efakit::bindings {

void register_retention(py::module_& /*module*/) {}

}  // namespace efakit::bindings
