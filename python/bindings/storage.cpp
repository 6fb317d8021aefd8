#include "efakit/storage.hpp"

#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "bindings.hpp"
#include "documents.hpp"

namespace efakit::bindings {
namespace {

using py::literals::operator""_a;
using Dictionary = py::typing::Dict<py::str, py::object>;
using ToPlain = py::typing::Callable<py::object(py::object)>;

template <class Model>
py::bytes saved(const Model& model, const Labels& labels) {
  return compute([&] { return save(model, labels, Encoding::msgpack); });
}

/// `stored` is MessagePack, as in a pickle, or plain values.
template <class Load>
auto loaded(const py::object& stored, const ToPlain& plain, const Load& load) {
  if (py::isinstance<py::bytes>(stored)) {
    const auto bytes = stored.cast<std::string_view>();
    return compute([&] { return load(bytes, Encoding::msgpack); });
  }
  const Document document = from_python(stored, plain);
  return compute([&] { return load(document); });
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
  module.def(
      "detach_for_components",
      [](const Sample& sample) { return compute([&] { return detach_for_components(sample); }); },
      "sample"_a);
  module.def("save_fit", &saved<Fit>, "fit"_a, "labels"_a);
  module.def("save_sample", &saved<Sample>, "sample"_a, "labels"_a);
  module.def(
      "fit_to_dict",
      [](const Fit& fit, const Labels& labels) {
        return Dictionary(to_python(compute([&] { return to_document(fit, labels); })));
      },
      "fit"_a, "labels"_a);
  module.def(
      "options_to_dict",
      [](const FitOptions& options) { return Dictionary(to_python(to_document(options))); }, "options"_a);
  module.def(
      "load_fit",
      [](const py::object& stored, const ToPlain& plain) {
        auto [fit, labels] = loaded(stored, plain, [](const auto&... source) { return load(source...); });
        return std::tuple(Sample(fit.sample), std::move(labels), Fit(fit));
      },
      "stored"_a, "plain"_a);
  module.def(
      "load_sample",
      [](const py::object& stored, const ToPlain& plain) {
        auto [sample, labels] =
            loaded(stored, plain, [](const auto&... source) { return load_sample(source...); });
        return std::pair(std::move(sample), std::move(labels));
      },
      "stored"_a, "plain"_a);
  module.def(
      "load_options",
      [](const py::object& stored, const ToPlain& plain) { return load_options(from_python(stored, plain)); },
      "stored"_a, "plain"_a);
}

}  // namespace efakit::bindings
