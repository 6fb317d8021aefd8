// The parts of the batches' topic.
#pragma once

#include <span>

#include "efakit/batch.hpp"
#include "findings.hpp"

namespace efakit::bindings {

void register_alignment(py::module_& module);
void register_batch_input(py::module_& module);
void register_batch_inference(py::module_& module);

using Positions = py::array_t<Index, py::array::c_style>;

inline std::span<const Index> span_of(const Positions& items) {
  return {items.data(), static_cast<std::size_t>(items.size())};
}

}  // namespace efakit::bindings
