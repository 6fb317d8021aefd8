#include "bindings.hpp"

namespace efakit::bindings {

void register_adequacy(py::module_& /*module*/) {}

}  // namespace efakit::bindings
