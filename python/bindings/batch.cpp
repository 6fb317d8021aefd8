#include "bindings.hpp"

namespace efakit::bindings {

void register_batch(py::module_& /*module*/) {}

}  // namespace efakit::bindings
