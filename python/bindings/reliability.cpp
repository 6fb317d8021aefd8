#include "bindings.hpp"

namespace efakit::bindings {

void register_reliability(py::module_& /*module*/) {}

}  // namespace efakit::bindings
