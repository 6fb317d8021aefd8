#include "bindings.hpp"

namespace efakit::bindings {

void register_uncertainty(py::module_& /*module*/) {}

}  // namespace efakit::bindings
