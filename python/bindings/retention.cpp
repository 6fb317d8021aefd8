#include "efakit/retention.hpp"

#include <cstdint>

#include "findings.hpp"

namespace efakit::bindings {
namespace {

void register_verdicts(py::module_& module) {
  py::class_<ParallelAnalysis>(module, "ParallelAnalysis", py::module_local())
      .def_readonly("n_factors", &ParallelAnalysis::n_factors)
      .def_readonly("observed", &ParallelAnalysis::observed)
      .def_readonly("threshold", &ParallelAnalysis::threshold)
      .def_readonly("null_mean", &ParallelAnalysis::null_mean)
      .def_readonly("correlation", &ParallelAnalysis::correlation)
      .def_readonly("permuted", &ParallelAnalysis::permuted)
      .def_property_readonly("kind", [](const ParallelAnalysis& found) { return found.options.kind; })
      .def_property_readonly("n_replications",
                             [](const ParallelAnalysis& found) { return found.options.n_replications; })
      .def_property_readonly("quantile",
                             [](const ParallelAnalysis& found) { return found.options.quantile; });
  py::class_<MinimumAveragePartial>(module, "MinimumAveragePartial", py::module_local())
      .def_readonly("n_factors", &MinimumAveragePartial::n_factors)
      .def_readonly("values", &MinimumAveragePartial::values);
  py::class_<BicSearch>(module, "BicSearch", py::module_local())
      .def_readonly("n_factors", &BicSearch::n_factors)
      .def_readonly("values", &BicSearch::values);
  py::class_<Nest>(module, "Nest", py::module_local())
      .def_readonly("n_factors", &Nest::n_factors)
      .def_readonly("observed", &Nest::observed)
      .def_readonly("threshold", &Nest::threshold)
      .def_readonly("n_replications", &Nest::n_replications)
      .def_readonly("resampled", &Nest::resampled);
  py::class_<Hull>(module, "Hull", py::module_local())
      .def_readonly("n_factors", &Hull::n_factors)
      .def_readonly("goodness", &Hull::goodness)
      .def_readonly("ratios", &Hull::ratios)
      .def_readonly("is_cfi", &Hull::is_cfi);
  py::class_<CrossValidation>(module, "CrossValidation", py::module_local())
      .def_readonly("n_factors", &CrossValidation::n_factors)
      .def_readonly("counts", &CrossValidation::counts)
      .def_readonly("log_likelihoods", &CrossValidation::log_likelihoods)
      .def_readonly("standard_errors", &CrossValidation::standard_errors)
      .def_readonly("n_folds", &CrossValidation::n_folds)
      .def_readonly("left_out", &CrossValidation::left_out);
  py::class_<Retention>(module, "Retention", py::module_local())
      .def_readonly("eigenvalues", &Retention::eigenvalues)
      .def_property_readonly("parallel", [](const Retention& all) { return all.parallel.result; })
      .def_property_readonly("map", [](const Retention& all) { return all.map.result; })
      .def_property_readonly("nest", [](const Retention& all) { return all.nest.result; })
      .def_property_readonly("hull", [](const Retention& all) { return all.hull.result; })
      .def_property_readonly("cv", [](const Retention& all) { return all.cv.result; })
      .def_property_readonly("bic", [](const Retention& all) { return all.bic.result; })
      .def(
          "answer", [](const Retention& all, RetentionRule rule) { return all.answer(rule).result; },
          py::arg("rule"))
      .def(
          "reason", [](const Retention& all, RetentionRule rule) { return reason_of(all.answer(rule)); },
          py::arg("rule"));
}

}  // namespace

void register_retention(py::module_& module) {
  register_verdicts(module);
  py::class_<ParallelOptions>(module, "ParallelOptions", py::module_local())
      .def(py::init<>())
      .def_readwrite("seed", &ParallelOptions::seed)
      .def_readwrite("kind", &ParallelOptions::kind)
      .def_readwrite("n_replications", &ParallelOptions::n_replications)
      .def_readwrite("quantile", &ParallelOptions::quantile);

  module.def(
      "parallel_analysis",
      [](const Sample& sample, const ParallelOptions& options, Threads n_threads, const ProgressBar& bar) {
        return compute([&] { return parallel_analysis(sample, options); }, n_threads, bar);
      },
      py::arg("sample"), py::arg("options"), py::arg("n_threads"), py::arg("bar"));
  module.def(
      "quick_parallel_analysis",
      [](const Sample& sample) { return compute([&] { return quick_parallel_analysis(sample); }); },
      py::arg("sample"));
  module.def(
      "minimum_average_partial",
      [](const Sample& sample, Threads n_threads) {
        return compute([&] { return minimum_average_partial(sample); }, n_threads);
      },
      py::arg("sample"), py::arg("n_threads"));
  module.def(
      "nest",
      [](const Sample& sample, const ParallelOptions& options, std::optional<Index> max_factors,
         Threads n_threads) {
        const NestOptions chosen{options.n_replications, options.quantile, options.seed, max_factors};
        return compute([&] { return nest(sample, chosen); }, n_threads);
      },
      py::arg("sample"), py::arg("options"), py::arg("max_factors"), py::arg("n_threads"));
  module.def(
      "hull",
      [](const Sample& sample, std::optional<Index> max_factors, std::uint64_t seed, Threads n_threads) {
        return compute([&] { return hull(sample, max_factors, seed); }, n_threads);
      },
      py::arg("sample"), py::arg("max_factors"), py::arg("seed"), py::arg("n_threads"));
  module.attr("default_folds") = CrossValidationOptions().n_folds;
  module.def(
      "cross_validate",
      [](const Sample& sample, Index n_folds, std::optional<Index> max_factors, std::uint64_t seed,
         Threads n_threads) {
        return compute([&] { return cross_validate(sample, {n_folds, max_factors, seed}); }, n_threads);
      },
      py::arg("sample"), py::arg("n_folds"), py::arg("max_factors"), py::arg("seed"), py::arg("n_threads"));
  module.def(
      "retention",
      [](const Sample& sample, const ParallelOptions& options, std::optional<Index> max_factors,
         Threads n_threads, const ProgressBar& bar) {
        return compute([&] { return retention(sample, options, max_factors); }, n_threads, bar);
      },
      py::arg("sample"), py::arg("options"), py::arg("max_factors"), py::arg("n_threads"), py::arg("bar"));
}

}  // namespace efakit::bindings
