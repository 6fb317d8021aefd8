#include "efakit/batch.hpp"

#include <functional>
#include <string>
#include <variant>

#include "batch.hpp"

namespace efakit::bindings {
namespace {

using py::literals::operator""_a;

/// A data set with its options, a sample, or why the Python layer could not read the item.
using Rows = std::pair<DataView, const SampleOptions*>;
using Item = std::variant<const Sample*, Rows, Finding>;

std::function<Sample(Index)> samples_of(const std::vector<Item>& items) {
  return [&items](Index position) {
    const Item& item = items[static_cast<std::size_t>(position)];
    if (const auto* reason = std::get_if<Finding>(&item)) throw InputError(*reason);
    if (const auto* rows = std::get_if<Rows>(&item)) return Sample(rows->first, *rows->second);
    return *std::get<const Sample*>(item);
  };
}

/// `first` is the array's item 0, which shows that its type and inner strides suit a view.
DataStack stack_of(const py::array& array, DataView first) {
  if (array.ndim() != 3 || !array.attr("flags").attr("aligned").cast<bool>()) {
    throw InputError("A batch must be an aligned array of three dimensions.");
  }
  return {first, array.shape(0), array.strides(0) / array.itemsize()};
}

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
             const std::map<Index, Findings>& findings) {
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
            findings};
  for (const auto& [item, error] : errors) fits.errors.emplace(item, InputError(error));
  return fits;
}

void register_fits(py::module_& module) {
  py::class_<Fits>(module, "Fits", py::module_local())
      .def(py::init(&restore), "options"_a, "loadings"_a, "unrotated_loadings"_a, "rotation_matrix"_a,
           "factor_correlations"_a, "uniquenesses"_a, "variance"_a, "heywood"_a, "fields"_a, "errors"_a,
           "findings"_a)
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
      .def(
          "tests",
          [](const Fits& fits, const std::vector<Item>& items) {
            if (!items.empty() && std::ssize(items) != fits.size())
              throw InputError("Each item needs its data.");
            return compute([&] { return items.empty() ? fits.tests() : fits.tests(samples_of(items)); });
          },
          "items"_a)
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
      .def("at", &Fits::at, "item"_a, "sample"_a);
}

}  // namespace

void register_batch(py::module_& module) {
  register_alignment(module);
  register_fits(module);
  module.def(
      "fit_stack",
      [](const py::array& datasets, DataView first, const SampleOptions& sample_options,
         const FactorCount& n_factors, const FitOptions& options, Threads n_threads, const ProgressBar& bar) {
        const DataStack stack = stack_of(datasets, first);
        return compute([&] { return fit_many(stack, n_factors, options, sample_options); }, n_threads, bar);
      },
      "datasets"_a, "first"_a, "sample_options"_a, "n_factors"_a, "options"_a, "n_threads"_a, "bar"_a);
  module.def(
      "fit_matrices",
      [](const py::array& matrices, DataView first, const Vector& n_obs, const FactorCount& n_factors,
         const FitOptions& options, Threads n_threads, const ProgressBar& bar) {
        const DataStack stack = stack_of(matrices, first);
        return compute([&] { return fit_matrices(stack, n_factors, n_obs, options); }, n_threads, bar);
      },
      "matrices"_a, "first"_a, "n_obs"_a, "n_factors"_a, "options"_a, "n_threads"_a, "bar"_a);
  module.def(
      "fit_items",
      [](const std::vector<Item>& items, Index n_variables, const FactorCount& n_factors,
         const FitOptions& options, Threads n_threads, const ProgressBar& bar) {
        return compute(
            [&] { return fit_each(std::ssize(items), n_variables, samples_of(items), n_factors, options); },
            n_threads, bar);
      },
      "items"_a, "n_variables"_a, "n_factors"_a, "options"_a, "n_threads"_a, "bar"_a);
}

}  // namespace efakit::bindings
