#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <optional>

#include "efakit/sample.hpp"
#include "extraction/large/likelihood.hpp"
#include "linalg/low_rank.hpp"
#include "linalg/products.hpp"
#include "runtime/random.hpp"

using namespace efakit;

namespace {

MatrixXd centred_uniform(Index rows, Index cols, std::uint64_t seed) {
  Random random(seed);
  MatrixXd values(rows, cols);
  for (double& value : values.reshaped()) value = random.uniform() - 0.5;
  return values;
}

}  // namespace

TEST_CASE("the likelihood over the scores has the gradient of its value, with and without an anchor") {
  constexpr Index n_variables = 101;
  constexpr Index n_factors = 3;
  for (const Index n_rows : {30, 150}) {
    // The second bound holds many of the uniquenesses.
    for (const double bound : {0.005, 0.95}) {
      const MatrixXd data = centred_uniform(n_rows, n_variables, 1);
      const Sample sample(DataView(data.data(), n_rows, n_variables, 1, n_rows), {});
      const Correlations correlations(sample);
      Bounds bounds(sample, n_factors, bound);
      large::Likelihood likelihood(large::Root::of(correlations, n_factors).value(), bounds, n_factors);
      const MatrixXd point = centred_uniform(likelihood.root().n_rows(), n_factors, 2);
      const MatrixXd step = 1e-5 * centred_uniform(point.rows(), n_factors, 3);

      MatrixXd single;
      MatrixXd exact;
      MatrixXd above;
      MatrixXd anchored;
      const double rounded = likelihood.evaluate(point, single);
      CHECK(std::abs(rounded - likelihood.anchor(point, exact)) < likelihood.rounding());
      CHECK((single - exact).norm() < 1e-5 * exact.norm());
      (void)likelihood.evaluate(MatrixXd(point + step), anchored);
      const double lower = likelihood.anchor(MatrixXd(point - step), above);
      const double higher = likelihood.anchor(MatrixXd(point + step), above);
      CHECK((anchored - above).norm() < 1e-10 * exact.norm());
      CHECK((higher - lower) / 2e-5 == doctest::Approx(exact.cwiseProduct(step).sum() / 1e-5).epsilon(1e-6));
    }
  }
}

TEST_CASE("a pivoted factor reproduces a singular matrix, and refuses a higher rank") {
  const MatrixXd rows = centred_uniform(40, 7, 4).rowwise().normalized();
  const MatrixXd corr = outer(rows, rows);
  const MatrixXd factor = low_rank_factor(corr, 10).value();
  CHECK(factor.cols() == 7);
  CHECK((outer(factor, factor) - corr).norm() < 1e-12);
  CHECK_FALSE(low_rank_factor(corr, 6));
}
