#include "bindings.hpp"
#include "efakit/composite.hpp"
#include "efakit/conventions.hpp"
#include "efakit/description.hpp"
#include "efakit/likelihood.hpp"
#include "efakit/uncertainty.hpp"

namespace efakit::bindings {

using py::literals::operator""_a;

void register_report(py::module_& module) {
  module.def(
      "value_counts", [](const Sample& sample) { return compute([&] { return value_counts(sample); }); },
      "sample"_a);
  module.def(
      "initial_communalities",
      [](const Fit& fit) { return compute([&] { return initial_communalities(fit); }); }, "fit"_a);
  module.def(
      "fit_eigenvalues_to_report",
      [](const Fit& fit) { return compute([&] { return eigenvalues_to_report(fit); }); }, "fit"_a);
  module.def("sums_of_squares", &sums_of_squares, "loadings"_a);
  module.def("errors_are_cheap", &errors_are_cheap, "fit"_a);
  module.def("errors_are_affordable", &errors_are_affordable, "fit"_a);
  module.def("normal_interval", &normal_interval, "estimates"_a, "errors"_a, "level"_a);
  module.def(
      "factor_ranks",
      [](const Matrix& scores, const Vector& score, const Vector& weights) {
        return compute([&] { return factor_ranks(scores, {score, {}, weights}); });
      },
      "scores"_a, "score"_a, "weights"_a);
  py::class_<ConventionRules>(module, "ConventionRules", py::module_local())
      .def(py::init([](Convention convention) { return rules_of(convention); }), "convention"_a)
      .def_readonly("has_spss_defaults", &ConventionRules::has_spss_defaults)
      .def_readonly("percent_decimals", &ConventionRules::percent_decimals);
  module.def(
      "log_likelihoods",
      [](const Fit& fit, DataView data, Threads n_threads) {
        return compute([&] { return log_likelihoods(fit, data); }, n_threads);
      },
      "fit"_a, "data"_a, "n_threads"_a);
  module.def("precision", [](const Fit& fit) { return compute([&] { return precision(fit); }); }, "fit"_a);
}

}  // namespace efakit::bindings
