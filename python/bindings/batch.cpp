#include "efakit/batch.hpp"

#include <map>
#include <string>
#include <vector>

#include "batch.hpp"
#include "efakit/rolling.hpp"

namespace efakit::bindings {
namespace {

using py::literals::operator""_a;

using Errors = std::map<Index, Finding>;

template <class Visit>
void for_each_field(const Visit& visit) {
  visit("objective", &Outcome::objective);
  visit("gradient_norm", &Outcome::gradient_norm);
  visit("rotation_criterion", &Outcome::rotation_criterion);
  visit("chi2", &Outcome::chi2);
  visit("fingerprint", &Outcome::fingerprint);
  visit("n_factors", &Outcome::n_factors);
  visit("method", &Outcome::method);
  visit("n_iterations", &Outcome::n_iterations);
  visit("n_extraction_optima", &Outcome::n_extraction_optima);
  visit("n_rotation_optima", &Outcome::n_rotation_optima);
  visit("extraction_converged", &Outcome::extraction_converged);
  visit("rotation_converged", &Outcome::rotation_converged);
  visit("status", &Outcome::status);
}

template <class T>
using Plain = std::conditional_t<std::is_enum_v<T>, std::int8_t, T>;

py::array field_of(const Fits& fits, const std::string& field) {
  py::array found;
  for_each_field([&]<class T>(const char* name, T Outcome::* member) {
    if (field != name) return;
    py::array_t<Plain<T>> values(fits.size());
    Plain<T>* out = values.mutable_data();
    for (const Outcome& outcome : fits.outcomes) *out++ = static_cast<Plain<T>>(outcome.*member);
    found = std::move(values);
  });
  return found;
}

Fits restore(const FitOptions& options, Matrix loadings, Matrix unrotated_loadings, Matrix rotation_matrix,
             Matrix factor_correlations, Matrix uniquenesses, Matrix variance,
             const py::array_t<std::uint8_t, py::array::c_style>& heywood,
             const std::map<std::string, Vector>& fields, const Errors& errors,
             const std::map<Index, Findings>& findings, std::map<Index, Matrix> moments,
             Matrix target_columns, bool is_rolling) {
  std::vector<Outcome> outcomes(static_cast<std::size_t>(loadings.cols()));
  for_each_field([&]<class T>(const char* name, T Outcome::* member) {
    const Vector& values = fields.at(name);
    for (std::size_t i = 0; i < outcomes.size(); ++i)
      outcomes[i].*member = static_cast<T>(static_cast<Plain<T>>(values.at(i)));
  });
  const Index n_variables = uniquenesses.rows();
  const Index n_factors = variance.rows();
  Fits fits{n_variables,
            n_factors,
            options,
            std::move(loadings),
            std::move(unrotated_loadings),
            std::move(rotation_matrix),
            std::move(factor_correlations),
            std::move(uniquenesses),
            std::move(variance),
            {heywood.data(), heywood.data() + heywood.size()},
            std::move(outcomes),
            {},
            findings,
            std::move(moments),
            std::move(target_columns),
            is_rolling};
  for (const auto& [item, error] : errors) fits.errors.emplace(item, InputError(error));
  return fits;
}

void register_fits(py::module_& module) {
  py::class_<Fits>(module, "Fits", py::module_local())
      .def(py::init(&restore), "options"_a, "loadings"_a, "unrotated_loadings"_a, "rotation_matrix"_a,
           "factor_correlations"_a, "uniquenesses"_a, "variance"_a, "heywood"_a, "fields"_a, "errors"_a,
           "findings"_a, "moments"_a, "target_columns"_a, "is_rolling"_a)
      .def_readonly("n_variables", &Fits::n_variables)
      .def_readonly("n_factors", &Fits::n_factors)
      .def_readonly("options", &Fits::options)
      .def_readonly("loadings", &Fits::loadings)
      .def_readonly("unrotated_loadings", &Fits::unrotated_loadings)
      .def_readonly("rotation_matrix", &Fits::rotation_matrix)
      .def_readonly("factor_correlations", &Fits::factor_correlations)
      .def_readonly("uniquenesses", &Fits::uniquenesses)
      .def_readonly("variance", &Fits::variance)
      .def("communalities", &Fits::communalities)
      .def_readonly("moments", &Fits::moments)
      .def_readonly("target_columns", &Fits::target_columns)
      .def_readonly("is_rolling", &Fits::is_rolling)
      .def("classical_tests", [](const Fits& fits) { return compute([&] { return fits.tests(); }); })
      .def("field", &field_of, "name"_a)
      .def_static("field_names",
                  [] {
                    std::vector<std::string> names;
                    for_each_field([&](const char* name, auto /*member*/) { names.emplace_back(name); });
                    return names;
                  })
      .def("heywood",
           [](const Fits& fits) {
             return py::array_t<std::uint8_t>({fits.size(), fits.n_variables}, fits.heywood.data());
           })
      .def("errors",
           [](const Fits& fits) {
             Errors errors;
             for (const auto& [item, error] : fits.errors) errors[item] = error.finding();
             return errors;
           })
      .def_readonly("item_findings", &Fits::findings)
      .def("findings", [](const Fits& fits) { return findings(fits); })
      .def_static("method_names",
                  [] {
                    return std::vector<std::string>(Choices<Method>::names.begin(),
                                                    Choices<Method>::names.end());
                  })
      .def(
          "at",
          [](const Fits& fits, Index item, const Samples& samples) {
            Fit fit = compute([&] { return fits.at(item, samples); });
            Sample sample = fit.sample;
            return std::pair(std::move(fit), std::move(sample));
          },
          "item"_a, "samples"_a);
}

void register_operations(py::module_& module) {
  module.def(
      "select_fits", [](const Fits& fits, const Positions& items) { return select(fits, span_of(items)); },
      "fits"_a, "items"_a);
  module.def(
      "rotate_fits",
      [](const Fits& fits, const Rotation& rotation, const Samples& samples, Threads n_threads) {
        return compute([&] { return rotate(fits, rotation, samples); }, n_threads);
      },
      "fits"_a, "rotation"_a, "samples"_a, "n_threads"_a);
  module.def(
      "align_fits",
      [](const Fits& fits, const Reference& reference, Threads n_threads) {
        AlignedFits aligned = compute([&] { return align(fits, reference); }, n_threads);
        return std::pair(std::move(aligned.fits), std::move(aligned.origins));
      },
      "fits"_a, "reference"_a, "n_threads"_a);
}

}  // namespace

void register_batch(py::module_& module) {
  register_alignment(module);
  register_batch_input(module);
  register_fits(module);
  register_operations(module);
  register_batch_inference(module);
  module.def(
      "fit_many",
      [](const Samples& samples, const FactorCount& n_factors, const FitOptions& options, Threads n_threads,
         const ProgressBar& bar) {
        return compute([&] { return fit_many(samples, n_factors, options); }, n_threads, bar);
      },
      "samples"_a, "n_factors"_a, "options"_a, "n_threads"_a, "bar"_a);
  module.def(
      "fit_rolling",
      [](const Windows& windows, const FactorCount& n_factors, const FitOptions& options, Threads n_threads,
         const ProgressBar& bar) {
        return compute([&] { return fit_rolling(windows, n_factors, options); }, n_threads, bar);
      },
      "windows"_a, "n_factors"_a, "options"_a, "n_threads"_a, "bar"_a);
}

}  // namespace efakit::bindings
