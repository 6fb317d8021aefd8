#include "efakit/rotation.hpp"

#include <cstdint>

#include "efakit/study.hpp"
#include "findings.hpp"

namespace efakit::bindings {
namespace {

using py::literals::operator""_a;

void register_criteria(py::module_& module) {
  const Rotation defaults;
  py::class_<Rotation>(module, "Rotation", py::module_local())
      .def(
          py::init([](RotationMethod method, std::optional<bool> normalize, int n_starts, double power,
                      double gamma, std::optional<double> delta, double kappa, std::optional<Matrix> target) {
            Rotation rotation{.method = method,
                              .normalize = normalize,
                              .n_starts = n_starts,
                              .power = power,
                              .gamma = gamma,
                              .delta = delta,
                              .kappa = kappa,
                              .target = std::move(target).value_or(Matrix())};
            validate(rotation);
            return rotation;
          }),
          "method"_a, "normalize"_a = py::none(), "n_starts"_a = defaults.n_starts,
          "power"_a = defaults.power, "gamma"_a = defaults.gamma, "delta"_a = defaults.delta,
          "kappa"_a = defaults.kappa, "target"_a = py::none())
      .def_readonly("method", &Rotation::method)
      .def_readonly("normalize", &Rotation::normalize)
      .def_readonly("n_starts", &Rotation::n_starts)
      .def_readonly("power", &Rotation::power)
      .def_readonly("gamma", &Rotation::gamma)
      .def_property_readonly(
          "delta", [](const Rotation& rotation) { return geomin_delta(rotation, Convention::efakit, 2); })
      .def_property_readonly("names_delta",
                             [](const Rotation& rotation) { return rotation.delta.has_value(); })
      .def(
          "under",
          [](Rotation rotation, Convention convention, Index n_factors) {
            const double delta = geomin_delta(rotation, convention, n_factors);
            if (delta != geomin_delta(rotation, Convention::efakit, n_factors)) rotation.delta = delta;
            return rotation;
          },
          "convention"_a, "n_factors"_a)
      .def_readonly("kappa", &Rotation::kappa)
      .def_readonly("target", &Rotation::target)
      .def_property_readonly("is_oblique",
                             [](const Rotation& rotation) { return is_oblique(rotation.method); })
      .def_property_readonly("has_general_factor",
                             [](const Rotation& rotation) { return has_general_factor(rotation.method); })
      .def("findings", py::overload_cast<const Rotation&>(&findings))
      .def("is_normalized", &is_normalized, "convention"_a);
}

void register_rotated(py::module_& module) {
  py::class_<Rotated>(module, "Rotated", py::module_local())
      .def(py::init<Matrix, Matrix, Matrix, Matrix, Vector, double, bool, int>(), "loadings"_a,
           "rotation_matrix"_a, "factor_correlations"_a, "structure"_a, "variance"_a, "criterion"_a,
           "converged"_a, "n_optima"_a)
      .def_readonly("loadings", &Rotated::loadings)
      .def_readonly("rotation_matrix", &Rotated::rotation_matrix)
      .def_readonly("factor_correlations", &Rotated::factor_correlations)
      .def_readonly("structure", &Rotated::structure)
      .def_readonly("variance", &Rotated::variance)
      .def_readonly("criterion", &Rotated::criterion)
      .def_readonly("converged", &Rotated::converged)
      .def_readonly("n_optima", &Rotated::n_optima)
      .def("findings", py::overload_cast<const Rotated&, const Rotation&>(&findings), "rotation"_a);
}

}  // namespace

void register_rotation(py::module_& module) {
  register_criteria(module);
  register_rotated(module);
  module.def("parameter_of", &parameter_of, "method"_a);

  module.def(
      "rotate_loadings",
      [](const Matrix& loadings, const Rotation& rotation, Convention convention, std::uint64_t seed) {
        return compute([&] { return rotate(loadings, rotation, convention, seed); });
      },
      "loadings"_a, "rotation"_a, "convention"_a, "seed"_a);
  module.def(
      "congruence",
      [](const Matrix& first, const Matrix& second) {
        return compute([&] { return congruence(first, second); });
      },
      "first"_a, "second"_a);
}

}  // namespace efakit::bindings
