#include "efakit/adequacy.hpp"

#include "findings.hpp"

namespace efakit::bindings {

void register_adequacy(py::module_& module) {
  py::class_<Adequacy>(module, "Adequacy", py::module_local())
      .def_readonly("kmo", &Adequacy::kmo)
      .def_readonly("msa", &Adequacy::msa)
      .def_readonly("anti_image", &Adequacy::anti_image)
      .def_readonly("log_determinant", &Adequacy::log_determinant)
      .def_readonly("bartlett_chi2", &Adequacy::bartlett_chi2)
      .def_readonly("bartlett_df", &Adequacy::bartlett_df)
      .def_readonly("bartlett_p", &Adequacy::bartlett_p)
      .def_readonly("notes", &Adequacy::notes)
      .def_readonly("note", &Adequacy::note);

  module.def(
      "adequacy", [](const Sample& sample) { return compute([&] { return adequacy(sample); }); },
      py::arg("sample"));
}

}  // namespace efakit::bindings
