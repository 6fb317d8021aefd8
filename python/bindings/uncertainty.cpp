#include "efakit/uncertainty.hpp"

#include <cstdint>
#include <utility>

#include "findings.hpp"

namespace efakit::bindings {

void register_uncertainty(py::module_& module) {
  using py::literals::operator""_a;

  py::class_<StandardErrors>(module, "StandardErrors", py::module_local())
      .def_readonly("loadings", &StandardErrors::loadings)
      .def_readonly("factor_correlations", &StandardErrors::factor_correlations)
      .def_readonly("uniquenesses", &StandardErrors::uniquenesses);
  py::class_<Replicates>(module, "Replicates", py::module_local())
      .def_readonly("loadings", &Replicates::loadings)
      .def_readonly("factor_correlations", &Replicates::factor_correlations)
      .def_readonly("uniquenesses", &Replicates::uniquenesses);
  py::class_<Bootstrap>(module, "Bootstrap", py::module_local())
      .def_readonly("replicates", &Bootstrap::replicates)
      .def_readonly("standard_errors", &Bootstrap::standard_errors)
      .def_readonly("n_failed", &Bootstrap::n_failed)
      .def_readonly("n_heywood", &Bootstrap::n_heywood)
      .def_readonly("is_parametric", &Bootstrap::is_parametric)
      .def_readonly("findings", &Bootstrap::findings);

  module.def(
      "standard_errors",
      [](const Fit& fit, Threads n_threads) {
        return compute([&] { return standard_errors(fit); }, n_threads);
      },
      "fit"_a, "n_threads"_a = py::none());
  module.def(
      "factor_correlation_interval",
      [](const Fit& fit, double level) {
        return compute([&] { return factor_correlation_interval(fit, level); });
      },
      "fit"_a, "level"_a);
  module.def(
      "bootstrap",
      [](const Fit& fit, Index n_replications, std::uint64_t seed, Threads n_threads,
         const ProgressBar& bar) {
        return compute([&] { return bootstrap(fit, n_replications, seed); }, n_threads, bar);
      },
      "fit"_a, "n_replications"_a, "seed"_a, "n_threads"_a, "bar"_a);
  module.def(
      "interval",
      [](DataView replicates, const std::optional<Matrix>& correlations, double level) {
        Interval interval = compute([&] {
          return correlations ? symmetric_interval(replicates, *correlations, level)
                              : percentile_interval(replicates, level);
        });
        return std::pair(std::move(interval.lower), std::move(interval.upper));
      },
      "replicates"_a, "correlations"_a, "level"_a);
}

}  // namespace efakit::bindings
