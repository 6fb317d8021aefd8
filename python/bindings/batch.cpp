#include "efakit/batch.hpp"

#include <string>
#include <variant>

#include "bindings.hpp"

namespace efakit::bindings {
namespace {

using py::literals::operator""_a;

/// A data set, a sample, or why the Python layer could not read the item.
using Item = std::variant<DataView, const Sample*, std::string>;

/// `first` is the array's item 0, which shows that its type and inner strides suit a view.
DataStack stack_of(const py::array& array, DataView first) {
  if (array.ndim() != 3 || !array.attr("flags").attr("aligned").cast<bool>()) {
    throw InputError("A batch must be an aligned array of three dimensions.");
  }
  return {first, array.shape(0), array.strides(0) / array.itemsize()};
}

template <class T, T Outcome::* Member>
py::array_t<T> column_of(const Fits& fits) {
  py::array_t<T> values(fits.size());
  T* out = values.mutable_data();
  for (const Outcome& outcome : fits.outcomes) *out++ = outcome.*Member;
  return values;
}

void register_result(py::module_& module) {
  py::class_<Fits>(module, "Fits", py::module_local())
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
      .def("p_values", &Fits::p_values)
      .def("objective", &column_of<double, &Outcome::objective>)
      .def("gradient_norm", &column_of<double, &Outcome::gradient_norm>)
      .def("chi2", &column_of<double, &Outcome::chi2>)
      .def("n_iterations", &column_of<int, &Outcome::n_iterations>)
      .def("n_extraction_optima", &column_of<int, &Outcome::n_extraction_optima>)
      .def("n_rotation_optima", &column_of<int, &Outcome::n_rotation_optima>)
      .def("status",
           [](const Fits& fits) {
             py::array_t<std::int8_t> values(fits.size());
             std::int8_t* out = values.mutable_data();
             for (const Outcome& outcome : fits.outcomes) *out++ = static_cast<std::int8_t>(outcome.status);
             return values;
           })
      .def("heywood",
           [](const Fits& fits) {
             return py::array_t<std::uint8_t>({fits.size(), fits.n_variables}, fits.heywood.data());
           })
      .def("errors",
           [](const Fits& fits) {
             std::map<Index, std::tuple<std::string, std::vector<Index>, std::string>> errors;
             for (const auto& [item, error] : fits.errors)
               errors[item] = {error.what(), error.columns(), error.pattern()};
             return errors;
           })
      .def("at", &Fits::at, "item"_a, "sample"_a);
}

}  // namespace

void register_batch(py::module_& module) {
  register_result(module);
  module.def(
      "fit_stack",
      [](const py::array& datasets, DataView first, Missing missing, Index n_factors,
         const FitOptions& options, Threads n_threads, const ProgressBar& bar) {
        const DataStack stack = stack_of(datasets, first);
        return compute(
            [&] { return fit_many(stack, n_factors, options, {.missing = missing, .weights = {}}); },
            n_threads, bar);
      },
      "datasets"_a, "first"_a, "missing"_a, "n_factors"_a, "options"_a, "n_threads"_a, "bar"_a);
  module.def(
      "fit_matrices",
      [](const py::array& matrices, DataView first, const Vector& n_obs, Index n_factors,
         const FitOptions& options, Threads n_threads, const ProgressBar& bar) {
        const DataStack stack = stack_of(matrices, first);
        return compute([&] { return fit_matrices(stack, n_factors, n_obs, options); }, n_threads, bar);
      },
      "matrices"_a, "first"_a, "n_obs"_a, "n_factors"_a, "options"_a, "n_threads"_a, "bar"_a);
  module.def(
      "fit_items",
      [](const std::vector<Item>& items, Index n_variables, Missing missing, Index n_factors,
         const FitOptions& options, Threads n_threads, const ProgressBar& bar) {
        const auto sample_of = [&](Index position) {
          const Item& item = items[static_cast<std::size_t>(position)];
          if (const auto* reason = std::get_if<std::string>(&item)) throw InputError(*reason);
          if (const auto* data = std::get_if<DataView>(&item))
            return Sample(*data, {.missing = missing, .weights = {}});
          return *std::get<const Sample*>(item);
        };
        return compute(
            [&] { return fit_each(std::ssize(items), n_variables, sample_of, n_factors, options); },
            n_threads, bar);
      },
      "items"_a, "n_variables"_a, "missing"_a, "n_factors"_a, "options"_a, "n_threads"_a, "bar"_a);
}

}  // namespace efakit::bindings
