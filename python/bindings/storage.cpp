#include "efakit/storage.hpp"

#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "bindings.hpp"

namespace efakit::bindings {
namespace {

using py::literals::operator""_a;

template <class Model>
py::bytes saved(const Model& model, const Labels& labels, Encoding encoding) {
  return compute([&] { return save(model, labels, encoding); });
}

}  // namespace

void register_storage(py::module_& module) {
  using Names = decltype(Labels::variables);
  py::class_<Labels>(module, "Labels", py::module_local())
      .def(py::init<Names, Names, Names, decltype(Labels::categories), decltype(Labels::missing_codes)>(),
           "variables"_a, "factors"_a, "headings"_a, "categories"_a, "missing_codes"_a)
      .def_readonly("variables", &Labels::variables)
      .def_readonly("factors", &Labels::factors)
      .def_readonly("headings", &Labels::headings)
      .def_readonly("categories", &Labels::categories)
      .def_readonly("missing_codes", &Labels::missing_codes);

  module.def(
      "detach",
      [](const Fit& fit, bool corr, std::optional<Statistics> statistics,
         std::optional<StandardErrors> errors, std::optional<Vector> eigenvalues) {
        const DetachOptions options{corr, std::move(statistics), std::move(errors),
                                    std::move(eigenvalues).value_or(Vector())};
        return compute([&] { return detach(fit, options); });
      },
      "fit"_a, "corr"_a, "statistics"_a, "standard_errors"_a, "eigenvalues"_a);
  module.def("save_fit", &saved<Fit>, "fit"_a, "labels"_a, "encoding"_a);
  module.def("save_sample", &saved<Sample>, "sample"_a, "labels"_a, "encoding"_a);
  module.def("save_options", [](const FitOptions& options) { return py::bytes(save(options)); }, "options"_a);
  module.def(
      "load_fit",
      [](const py::bytes& stored, Encoding encoding) {
        const std::string_view bytes = stored;
        auto [fit, labels] = compute([&] { return load(bytes, encoding); });
        return std::tuple(Sample(fit.sample), std::move(labels), Fit(fit));
      },
      "stored"_a, "encoding"_a);
  module.def(
      "load_sample",
      [](const py::bytes& stored, Encoding encoding) {
        const std::string_view bytes = stored;
        auto [sample, labels] = compute([&] { return load_sample(bytes, encoding); });
        return std::pair(std::move(sample), std::move(labels));
      },
      "stored"_a, "encoding"_a);
  module.def(
      "load_options",
      [](const py::bytes& stored, Encoding encoding) {
        return load_options(std::string_view(stored), encoding);
      },
      "stored"_a, "encoding"_a);
}

}  // namespace efakit::bindings
