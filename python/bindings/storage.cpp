#include "bindings.hpp"

namespace efakit::bindings {

void register_storage(py::module_& /*module*/) {}

}  // namespace efakit::bindings
