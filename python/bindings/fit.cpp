#include "efakit/fit.hpp"

#include <string>
#include <vector>

#include "efakit/conventions.hpp"
#include "efakit/solution.hpp"
#include "efakit/statistics.hpp"
#include "efakit/study.hpp"
#include "findings.hpp"

namespace efakit::bindings {
namespace {

using py::literals::operator""_a;

/// Findings that stay in the core until they are worded: a dictionary for each would slow a small fit.
struct Notices {
  Findings found;
};

std::optional<Notices> notices_of(const Fit& fit) {
  Findings found = own_findings(fit);
  return found.empty() ? std::nullopt : std::optional(Notices{std::move(found)});
}

/// The kind and the English of each. `names` are those of all the variables.
std::vector<std::pair<Kind, std::string>> worded(const Notices& notices,
                                                 const py::typing::Tuple<py::str, py::ellipsis>& names) {
  std::vector<std::pair<Kind, std::string>> texts;
  for (const Finding& finding : notices.found) {
    std::vector<std::string> own;
    for (const Index variable : finding.variables) {
      const py::object name = names[static_cast<std::size_t>(variable)];
      const auto bytes =
          py::reinterpret_steal<py::bytes>(PyUnicode_AsEncodedString(name.ptr(), "utf-8", "replace"));
      if (!bytes) throw py::error_already_set();
      own.emplace_back(bytes);
    }
    texts.emplace_back(finding.kind, finding.text(Language::en, own));
  }
  return texts;
}

void register_options(py::module_& module) {
  py::class_<FitOptions>(module, "FitOptions", py::module_local())
      .def(py::init<>())
      .def_readwrite("method", &FitOptions::method)
      .def_readwrite("rotation", &FitOptions::rotation)
      .def_readwrite("standardize", &FitOptions::standardize)
      .def_readwrite("n_starts", &FitOptions::n_starts)
      .def_readwrite("start", &FitOptions::start)
      .def_readwrite("min_uniqueness", &FitOptions::min_uniqueness)
      .def_readwrite("tol", &FitOptions::tol)
      .def_readwrite("max_iter", &FitOptions::max_iter)
      .def_readwrite("convention", &FitOptions::convention)
      .def_readwrite("inference", &FitOptions::inference)
      .def_readwrite("seed", &FitOptions::seed)
      .def_readwrite("always_fit", &FitOptions::always_fit)
      .def_property_readonly("reports_structure_variance", [](const FitOptions& options) {
        return rules_of(options.convention).reports_structure_variance;
      });
}

void register_results(py::module_& module) {
  py::class_<Extraction>(module, "Extraction", py::module_local())
      .def_readonly("loadings", &Extraction::loadings)
      .def_readonly("uniquenesses", &Extraction::uniquenesses)
      .def_readonly("objective", &Extraction::objective)
      .def_readonly("converged", &Extraction::converged)
      .def_readonly("n_iterations", &Extraction::n_iterations)
      .def_readonly("gradient_norm", &Extraction::gradient_norm)
      .def_readonly("heywood", &Extraction::heywood)
      .def_readonly("n_optima", &Extraction::n_optima);

  py::class_<Fit>(module, "Fit", py::module_local())
      .def_property_readonly("sample", [](const Fit& fit) { return fit.sample; })
      .def_readonly("options", &Fit::options)
      .def_readonly("extraction", &Fit::extraction)
      .def_readonly("rotated", &Fit::rotated)
      .def_property_readonly("loadings", &Fit::loadings)
      .def_property_readonly("n_factors", &Fit::n_factors)
      .def_property_readonly("converged", &Fit::converged)
      .def_readonly("choices", &Fit::choices)
      .def(
          "with_sample",
          [](Fit fit, const Sample& sample) {
            fit.sample = sample;
            return fit;
          },
          "sample"_a)
      .def("findings", [](const Fit& fit) { return findings(fit); })
      .def("own_findings", [](const Fit& fit) { return own_findings(fit); });

  py::class_<Statistics>(module, "Statistics", py::module_local())
      .def_readonly("chi2", &Statistics::chi2)
      .def_readonly("df", &Statistics::df)
      .def_readonly("p_value", &Statistics::p_value)
      .def_readonly("rmsea", &Statistics::rmsea)
      .def_readonly("rmsea_interval", &Statistics::rmsea_interval)
      .def_readonly("tli", &Statistics::tli)
      .def_readonly("cfi", &Statistics::cfi)
      .def_readonly("srmr", &Statistics::srmr)
      .def_readonly("aic", &Statistics::aic)
      .def_readonly("bic", &Statistics::bic)
      .def_readonly("scaling", &Statistics::scaling)
      .def_readonly("classical_chi2", &Statistics::classical_chi2)
      .def_readonly("classical_p_value", &Statistics::classical_p_value)
      .def_readonly("inference", &Statistics::inference)
      .def_readonly("notes", &Statistics::notes)
      .def_readonly("note", &Statistics::note);

  py::class_<Shares>(module, "Shares", py::module_local())
      .def_readonly("proportion", &Shares::proportion)
      .def_readonly("cumulative", &Shares::cumulative);
}

void register_counts(py::module_& module) {
  module.def("count_for_share", &count_for_share, "eigenvalues"_a, "share"_a);

  module.def(
      "eigenvalues",
      [](const Sample& sample, bool standardize, Threads n_threads) {
        return compute([&] { return eigenvalues(sample, standardize); }, n_threads);
      },
      "sample"_a, "standardize"_a, "n_threads"_a = py::none());
}

}  // namespace

void register_fit(py::module_& module) {
  register_options(module);
  register_results(module);
  register_counts(module);
  module.def(
      "fit",
      [](const Sample& sample, const FactorCount& n_factors, const FitOptions& options, Threads n_threads) {
        return compute([&] { return fit(sample, n_factors, options); }, n_threads);
      },
      "sample"_a, "n_factors"_a, "options"_a, "n_threads"_a);
  module.def(
      "rotate_fit",
      [](const Fit& fit, const Rotation& rotation) { return compute([&] { return rotate(fit, rotation); }); },
      "fit"_a, "rotation"_a);
  module.def("statistics", [](const Fit& fit) { return compute([&] { return statistics(fit); }); }, "fit"_a);
  module.def("reproduced", [](const Fit& fit) { return compute([&] { return reproduced(fit); }); }, "fit"_a);
  module.def("residuals", [](const Fit& fit) { return compute([&] { return residuals(fit); }); }, "fit"_a);
  module.def(
      "fit_eigenvalues", [](const Fit& fit) { return compute([&] { return eigenvalues(fit); }); }, "fit"_a);
  py::class_<Notices>(module, "Notices", py::module_local()).def("worded", &worded, "names"_a);
  module.def("notices_of", &notices_of, "fit"_a);
  module.def("communalities", &communalities, "fit"_a);
  module.def("shares", &shares, "variance"_a, "sample"_a, "standardize"_a);
  module.def("groups", &groups, "loadings"_a);
}

}  // namespace efakit::bindings
