// Between the core's documents and Python's lists and dictionaries.
#pragma once

#include "bindings.hpp"
#include "efakit/document.hpp"

namespace efakit::bindings {

[[nodiscard]] py::object to_python(const Document& document);

/// `plain` gives what stands for a value that a document cannot hold, or raises.
[[nodiscard]] Document from_python(py::handle value, py::handle plain, std::size_t depth = 0);

}  // namespace efakit::bindings
