#include "bindings.hpp"

namespace efakit::bindings {

void register_sample(py::module_& /*module*/) {}

}  // namespace efakit::bindings
