#include "bindings.hpp"

namespace efakit::bindings {

void register_fit(py::module_& /*module*/) {}

}  // namespace efakit::bindings
