#include "bindings.hpp"
#include "efakit/description.hpp"
#include "efakit/likelihood.hpp"

namespace efakit::bindings {

using py::literals::operator""_a;

void register_report(py::module_& module) {
  module.def(
      "value_counts", [](const Sample& sample) { return compute([&] { return value_counts(sample); }); },
      "sample"_a);
  module.def(
      "initial_communalities",
      [](const Fit& fit) { return compute([&] { return initial_communalities(fit); }); }, "fit"_a);
  module.def("sums_of_squares", &sums_of_squares, "loadings"_a);
  module.def(
      "log_likelihoods",
      [](const Fit& fit, DataView data, Threads n_threads) {
        return compute([&] { return log_likelihoods(fit, data); }, n_threads);
      },
      "fit"_a, "data"_a, "n_threads"_a);
  module.def("precision", [](const Fit& fit) { return compute([&] { return precision(fit); }); }, "fit"_a);
}

}  // namespace efakit::bindings
