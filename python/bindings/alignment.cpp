#include "efakit/alignment.hpp"

#include "batch.hpp"

namespace efakit::bindings {

void register_alignment(py::module_& module) {
  using py::literals::operator""_a;

  py::class_<Placement>(module, "Placement", py::module_local())
      .def(py::init<Index, bool>(), "factor"_a, "is_flipped"_a)
      .def_readonly("factor", &Placement::factor)
      .def_readonly("match", &Placement::match);
  py::class_<Reference>(module, "Reference", py::module_local())
      .def(py::init<Matrix, bool>(), "loadings"_a, "is_standardized"_a)
      .def_readonly("loadings", &Reference::loadings);
  module.def("completed_start", &completed_start, "uniquenesses"_a, "standardize"_a);
  module.def("unmatched_labels", &unmatched_labels, "absent"_a, "unknown"_a);
  module.def("reference_of", &reference_of, "fit"_a);
  module.def(
      "alignment",
      [](const Fit& fit, const Reference& reference) {
        return compute([&] { return alignment(fit, reference); });
      },
      "fit"_a, "reference"_a);
  module.def("rearrange", py::overload_cast<const Fit&, const Arrangement&>(&rearrange), "fit"_a,
             "arrangement"_a);
}

}  // namespace efakit::bindings
