#include "efakit/study.hpp"

#include <string>
#include <vector>

#include "efakit/likelihood.hpp"
#include "findings.hpp"

namespace efakit::bindings {

using py::literals::operator""_a;

py::dict dict_of(const Finding& finding) {
  return py::dict("code"_a = finding.code, "kind"_a = finding.kind, "variables"_a = finding.variables,
                  "numbers"_a = finding.numbers, "patterns"_a = finding.patterns);
}

Finding finding_of(py::handle source) {
  const auto damaged = [] {
    return InputError(Kind::damaged, "The stored data are damaged: a finding is malformed.");
  };
  Finding finding;
  const auto read = [&]<class T>(const char* key, T& member) {
    py::detail::make_caster<T> caster;
    if (!py::isinstance<py::dict>(source) || !source.contains(key) || !caster.load(source[key], true))
      throw damaged();
    member = py::detail::cast_op<T>(std::move(caster));
  };
  read("code", finding.code);
  read("kind", finding.kind);
  read("variables", finding.variables);
  read("numbers", finding.numbers);
  read("patterns", finding.patterns);
  return finding;
}

void register_study(py::module_& module) {
  py::class_<Study>(module, "Study", py::module_local())
      .def_property_readonly("adequacy", [](const Study& study) { return study.adequacy.result; })
      .def_property_readonly("why_no_adequacy", [](const Study& study) { return reason_of(study.adequacy); })
      .def_readonly("retention", &Study::retention)
      .def_readonly("retention_notes", &Study::retention_notes)
      .def_readonly("rule", &Study::rule)
      .def_readonly("of_covariances", &Study::of_covariances)
      .def_readonly("method", &Study::method)
      .def_readonly("eigenvalues", &Study::eigenvalues)
      .def_readonly("fit", &Study::fit)
      .def_readonly("findings", &Study::findings);

  module.def(
      "analyze",
      [](const Sample& sample, const FactorCount& n_factors, const FitOptions& options,
         std::optional<Index> n_replications) {
        return compute([&] { return analyze(sample, {n_factors, options, n_replications}); });
      },
      "sample"_a, "n_factors"_a, "options"_a, "n_replications"_a);
  module.def(
      "analyze_fit",
      [](const Fit& fit, std::optional<Index> n_replications) {
        return compute([&] { return analyze(fit, n_replications); });
      },
      "fit"_a, "n_replications"_a);
  module.def(
      "with_suitable_correlation",
      [](const Sample& sample, const FitOptions& options, Threads n_threads) {
        return compute([&] { return with_suitable_correlation(sample, options); }, n_threads);
      },
      "sample"_a, "options"_a, "n_threads"_a);
  module.def(
      "text_of",
      [](const Finding& finding, Language language, const std::vector<std::string>& names) {
        return finding.text(language, names);
      },
      "finding"_a, "language"_a, "names"_a);
  module.def(
      "expected_rows",
      [](const Fit& fit, const Matrix& scores, Threads n_threads) {
        return compute([&] { return expected_rows(fit, scores); }, n_threads);
      },
      "fit"_a, "scores"_a, "n_threads"_a);
  module.def("scoring_findings", &scoring_findings, "sample"_a);
}

}  // namespace efakit::bindings
