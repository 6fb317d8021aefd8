#include "bindings.hpp"

namespace efakit::bindings {

void register_scoring(py::module_& /*module*/) {}

}  // namespace efakit::bindings
