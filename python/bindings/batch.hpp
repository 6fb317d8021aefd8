// The parts of the batches' topic.
#pragma once

#include "findings.hpp"

namespace efakit::bindings {

void register_alignment(py::module_& module);

}  // namespace efakit::bindings
