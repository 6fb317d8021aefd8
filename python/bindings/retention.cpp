#include "efakit/retention.hpp"

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "bindings.hpp"

namespace efakit::bindings {
namespace {

/// For each rule that has no answer, the arguments of Python's InputError.
auto reasons(const Retention& all) {
  std::map<std::string, std::tuple<std::string, std::vector<Index>, std::string>> found;
  const auto add = [&](const char* rule, const std::optional<InputError>& reason) {
    if (reason) found[rule] = {reason->what(), reason->columns(), reason->pattern()};
  };
  add("parallel", all.parallel.reason);
  add("map", all.map.reason);
  add("empirical_kaiser", all.empirical_kaiser.reason);
  add("bic", all.bic.reason);
  return found;
}

void register_verdicts(py::module_& module) {
  py::class_<ParallelAnalysis>(module, "ParallelAnalysis", py::module_local())
      .def_readonly("n_factors", &ParallelAnalysis::n_factors)
      .def_readonly("observed", &ParallelAnalysis::observed)
      .def_readonly("threshold", &ParallelAnalysis::threshold)
      .def_readonly("null_mean", &ParallelAnalysis::null_mean)
      .def_readonly("permuted", &ParallelAnalysis::permuted);
  py::class_<MinimumAveragePartial>(module, "MinimumAveragePartial", py::module_local())
      .def_readonly("n_factors", &MinimumAveragePartial::n_factors)
      .def_readonly("values", &MinimumAveragePartial::values);
  py::class_<BicSearch>(module, "BicSearch", py::module_local())
      .def_readonly("n_factors", &BicSearch::n_factors)
      .def_readonly("values", &BicSearch::values);
  py::class_<Retention>(module, "Retention", py::module_local())
      .def_readonly("eigenvalues", &Retention::eigenvalues)
      .def_readonly("kaiser", &Retention::kaiser)
      .def_property_readonly("parallel", [](const Retention& all) { return all.parallel.result; })
      .def_property_readonly("map", [](const Retention& all) { return all.map.result; })
      .def_property_readonly("empirical_kaiser",
                             [](const Retention& all) { return all.empirical_kaiser.result; })
      .def_property_readonly("bic", [](const Retention& all) { return all.bic.result; })
      .def_property_readonly("reasons", &reasons);
}

}  // namespace

void register_retention(py::module_& module) {
  register_verdicts(module);
  py::class_<ParallelOptions>(module, "ParallelOptions", py::module_local())
      .def(py::init<ParallelKind, Index, double, std::uint64_t>(), py::arg("kind"), py::arg("n_replications"),
           py::arg("quantile"), py::arg("seed"))
      .def_readonly("kind", &ParallelOptions::kind)
      .def_readonly("n_replications", &ParallelOptions::n_replications)
      .def_readonly("quantile", &ParallelOptions::quantile);

  module.def(
      "parallel_analysis",
      [](const Sample& sample, const ParallelOptions& options, Threads n_threads, const ProgressBar& bar) {
        return compute([&] { return parallel_analysis(sample, options); }, n_threads, bar);
      },
      py::arg("sample"), py::arg("options"), py::arg("n_threads"), py::arg("bar"));
  module.def(
      "minimum_average_partial",
      [](const Sample& sample, Threads n_threads) {
        return compute([&] { return minimum_average_partial(sample); }, n_threads);
      },
      py::arg("sample"), py::arg("n_threads"));
  module.def(
      "retention",
      [](const Sample& sample, const ParallelOptions& options, std::optional<Index> max_factors,
         Threads n_threads, const ProgressBar& bar) {
        return compute([&] { return retention(sample, options, max_factors); }, n_threads, bar);
      },
      py::arg("sample"), py::arg("options"), py::arg("max_factors"), py::arg("n_threads"), py::arg("bar"));
}

}  // namespace efakit::bindings
