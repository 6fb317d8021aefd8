#include "efakit/reliability.hpp"

#include <vector>

#include "findings.hpp"

namespace efakit::bindings {

void register_reliability(py::module_& module) {
  using py::literals::operator""_a;

  py::class_<Reliability>(module, "Reliability", py::module_local())
      .def_readonly("alpha", &Reliability::alpha)
      .def_readonly("alpha_standardized", &Reliability::alpha_standardized)
      .def_readonly("omega_total", &Reliability::omega_total)
      .def_readonly("mean_correlation", &Reliability::mean_correlation)
      .def_readonly("item_total", &Reliability::item_total)
      .def_readonly("alpha_if_dropped", &Reliability::alpha_if_dropped)
      .def_readonly("opposed", &Reliability::opposed)
      .def_readonly("findings", &Reliability::findings);
  py::class_<SchmidLeiman>(module, "SchmidLeiman", py::module_local())
      .def_readonly("loadings", &SchmidLeiman::loadings)
      .def_readonly("second_order", &SchmidLeiman::second_order)
      .def_readonly("uniquenesses", &SchmidLeiman::uniquenesses)
      .def_readonly("omega_hierarchical", &SchmidLeiman::omega_hierarchical)
      .def_readonly("omega_total", &SchmidLeiman::omega_total)
      .def_readonly("explained_common_variance", &SchmidLeiman::explained_common_variance)
      .def_readonly("opposed", &SchmidLeiman::opposed)
      .def_readonly("findings", &SchmidLeiman::findings);

  module.def(
      "reliability",
      [](const Sample& sample, const std::vector<Index>& reversed) {
        return compute([&] { return reliability(sample, reversed); });
      },
      "sample"_a, "reversed"_a);
  module.def(
      "schmid_leiman",
      [](const Fit& fit, const std::vector<Index>& reversed) {
        return compute([&] { return schmid_leiman(fit, reversed); });
      },
      "fit"_a, "reversed"_a);
}

}  // namespace efakit::bindings
