#include "bindings.hpp"
#include "efakit/composite.hpp"
#include "efakit/scores.hpp"

namespace efakit::bindings {

using py::literals::operator""_a;

void register_scoring(py::module_& module) {
  py::class_<CompositeOptions>(module, "CompositeOptions", py::module_local())
      .def(py::init<Weighting, Vector, std::vector<Index>, ScoreMethod>(), "weighting"_a, "weights"_a,
           "less_is_better"_a, "method"_a);
  py::class_<Composite>(module, "Composite", py::module_local())
      .def_readonly("score", &Composite::score)
      .def_readonly("rank", &Composite::rank)
      .def_readonly("weights", &Composite::weights);

  py::class_<Scorer>(module, "Scorer", py::module_local())
      .def(py::init([](const Fit& fit, ScoreMethod method) {
             return compute([&] { return Scorer(fit, method); });
           }),
           "model"_a, "method"_a)
      .def(py::init(
               [](const Pca& pca, ScoreMethod /*method*/) { return compute([&] { return Scorer(pca); }); }),
           "model"_a, "method"_a)
      .def("weights", &Scorer::weights)
      .def(
          "scores",
          [](const Scorer& scorer, DataView data) { return compute([&] { return scorer.scores(data); }); },
          "data"_a);
  module.def("check_score_method", [](ScoreMethod /*method*/) {}, "method"_a);
  module.def(
      "determinacy", [](const Fit& fit) { return compute([&] { return determinacy(fit); }); }, "fit"_a);
  module.def(
      "composite",
      [](const std::variant<const Fit*, const Pca*>& model, DataView data, const CompositeOptions& options) {
        return compute([&] {
          return std::visit([&](const auto* each) { return composite(*each, data, options); }, model);
        });
      },
      "model"_a.none(false), "data"_a, "options"_a);
}

}  // namespace efakit::bindings
