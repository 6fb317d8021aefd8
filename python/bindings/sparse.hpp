#pragma once

#include "bindings.hpp"

namespace efakit::bindings {

void register_sparse(py::module_& module);

}  // namespace efakit::bindings
