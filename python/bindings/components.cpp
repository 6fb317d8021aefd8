#include <cstdint>

#include "efakit/pca.hpp"
#include "efakit/q_mode.hpp"
#include "efakit/study.hpp"
#include "findings.hpp"

namespace efakit::bindings {

using py::literals::operator""_a;

void register_components(py::module_& module) {
  py::class_<Pca>(module, "Pca", py::module_local())
      .def(py::init<Sample, bool, Vector, Matrix, Matrix, Matrix, Findings>(), "sample"_a, "standardize"_a,
           "eigenvalues"_a, "eigenvectors"_a, "loadings"_a, "correlations"_a, "choices"_a = Findings())
      .def_readonly("standardize", &Pca::standardize)
      .def_readonly("eigenvalues", &Pca::eigenvalues)
      .def_readonly("eigenvectors", &Pca::eigenvectors)
      .def_readonly("loadings", &Pca::loadings)
      .def_readonly("correlations", &Pca::correlations)
      .def_readonly("choices", &Pca::choices)
      .def(
          "with_sample",
          [](Pca pca, const Sample& sample) {
            pca.sample = sample;
            return pca;
          },
          "sample"_a)
      .def("findings", [](const Pca& pca) { return findings(pca); })
      .def("own_findings", [](const Pca& pca) { return own_findings(pca); });
  module.def(
      "pca",
      [](const Sample& sample, const std::optional<FactorCount>& n_components, bool standardize,
         Threads n_threads) {
        return compute([&] { return pca(sample, n_components, standardize); }, n_threads);
      },
      "sample"_a, "n_components"_a, "standardize"_a, "n_threads"_a);

  py::class_<QMode>(module, "QMode", py::module_local())
      .def_readonly("eigenvalues", &QMode::eigenvalues)
      .def_readonly("unrotated_loadings", &QMode::unrotated_loadings)
      .def_readonly("rotated", &QMode::rotated)
      .def_readonly("scores", &QMode::scores)
      .def_readonly("groups", &QMode::groups)
      .def_readonly("communalities", &QMode::communalities)
      .def_readonly("shares", &QMode::shares);
  module.def(
      "q_mode",
      [](DataView data, const FactorCount& n_factors, Similarity similarity, const Rotation& rotation,
         std::uint64_t seed, const std::vector<Index>& row_numbers, bool standardize, Threads n_threads) {
        return compute(
            [&] { return q_mode(data, n_factors, {similarity, rotation, seed, row_numbers, standardize}); },
            n_threads);
      },
      "data"_a, "n_factors"_a, "similarity"_a, "rotation"_a, "seed"_a, "row_numbers"_a, "standardize"_a,
      "n_threads"_a);
}

}  // namespace efakit::bindings
