#include "efakit/simulation.hpp"

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bindings.hpp"

namespace efakit::bindings {

void register_simulation(py::module_& module) {
  using py::literals::operator""_a;

  module.def(
      "simulate",
      [](Matrix loadings, Matrix factor_correlations, std::vector<Vector> thresholds, Index n_obs,
         Index n_samples, std::uint64_t seed, Threads n_threads, const ProgressBar& bar) {
        const Population population{std::move(loadings), std::move(factor_correlations),
                                    std::move(thresholds)};
        compute([&] { validate(population, n_obs, n_samples); }, n_threads);
        // NumPy's own array can be written to, and is not filled first.
        py::array_t<double> rows({n_samples, n_obs, population.loadings.rows()});
        const std::span values(rows.mutable_data(), static_cast<std::size_t>(rows.size()));
        compute([&] { simulate(population, n_obs, n_samples, seed, values); }, n_threads, bar);
        return rows;
      },
      "loadings"_a, "factor_correlations"_a, "thresholds"_a, "n_obs"_a, "n_samples"_a, "seed"_a,
      "n_threads"_a, "bar"_a);
}

}  // namespace efakit::bindings
