#include <doctest/doctest.h>

#include <cmath>
#include <utility>
#include <vector>

#include "efakit/fit.hpp"
#include "extraction/scouts.hpp"
#include "extraction/search.hpp"
#include "extraction/spectrum.hpp"
#include "extraction/start.hpp"
#include "linalg/cholesky.hpp"
#include "runtime/random.hpp"

using namespace efakit;

namespace {

constexpr Index p = 9;
constexpr Index m = 2;

MatrixXd uniform(Index rows, Index cols, std::uint64_t seed) {
  Random random(seed);
  MatrixXd values(rows, cols);
  for (double& value : values.reshaped()) value = random.uniform();
  return values;
}

Terms pairwise_terms() {
  const MatrixXd half = uniform(p, p, 9).array() + 0.5;
  return {.formula = Formula::pairwise_squares,
          .constant = 2 * p,
          .weights = VectorXd::Constant(p, 1.4),
          .matrix = half + half.transpose()};
}

void check_gradient(const Criterion& criterion) {
  const Parameters point{0.1 + 0.5 * uniform(p, m + 1, 2).array()};
  Parameters gradient;
  (void)criterion.value(point, &gradient);
  for (Index i = 0; i < point.values.size(); ++i) {
    constexpr double step = 1e-5;
    Parameters above = point;
    Parameters below = point;
    above.values(i) += step;
    below.values(i) -= step;
    const double change = criterion.value(above) - criterion.value(below);
    CHECK(gradient.values(i) == doctest::Approx(change / (2 * step)).epsilon(1e-6));
  }
}

}  // namespace

TEST_CASE("every criterion's gradient agrees with central differences") {
  const MatrixXd data = uniform(40, p, 1);
  const Sample sample(data);
  const Correlations correlations(sample);
  const CorrelationInverse inverse = invert(sample, "This test");
  check_gradient(maximum_likelihood(correlations, inverse.log_determinant));
  check_gradient(generalized_least_squares(correlations, inverse));
  check_gradient(least_squares(correlations, VectorXd::LinSpaced(p, 1, 3)));
  check_gradient(Criterion(correlations, pairwise_terms()));
}

TEST_CASE("scouts in the lanes end where one descent does, whatever their neighbours") {
  MatrixXd data = uniform(200, p, 1);
  data += outer(uniform(200, m, 5), (uniform(p, m, 6).array() - 0.3).matrix().eval()) * 3;
  const Sample sample(data);
  const Correlations correlations(sample);
  const CorrelationInverse inverse = invert(sample, "This test");
  const auto start = [](int k) { return Parameters{0.1 + 0.5 * uniform(p, m + 1, 10 + k).array()}; };
  const auto check = [&](const Criterion& criterion) {
    for (const double bound : {0.005, 1e-7}) {  // single precision, and double
      Bounds bounds(sample, m, bound);
      const auto scouts = Scouts::of(criterion, bounds, m);
      // Each start takes the first slot that is free.
      const auto descend = [&](int first, int count) {
        std::vector<Optimum> result(count);
        std::vector<int> items(scouts->n_slots(), -1);
        for (int n_sent = 0, n_ended = 0; n_ended < count;) {
          for (int slot = 0; slot < scouts->n_slots() && n_sent < count; ++slot) {
            if (items[slot] < 0) scouts->send(slot, start(first + (items[slot] = n_sent++)));
          }
          std::vector<ScoutEnd> stopped;
          scouts->advance({.least_gain = 1e-8, .max_iterations = 200}, stopped);
          for (const ScoutEnd& end : stopped) result[std::exchange(items[end.slot], -1)] = end;
          n_ended += static_cast<int>(stopped.size());
        }
        return result;
      };
      const std::vector<Optimum> ends = descend(0, 21);
      for (const int k : {0, 7, 20}) {
        const Optimum alone = descend(k, 1)[0];
        CHECK(alone.point.values == ends[k].point.values);
        const Optimum exact = Minimizer().minimize(criterion, bounds, alone.point, {1e-8, 200});
        CHECK(std::abs(alone.value - exact.value) < 1e-4);
      }
    }
  };
  check(maximum_likelihood(correlations, inverse.log_determinant));
  check(generalized_least_squares(correlations, inverse));
  check(least_squares(correlations, VectorXd::Ones(p)));
  check(Criterion(correlations, pairwise_terms()));
}

TEST_CASE("the likelihood's gradient keeps its digits where uniquenesses are tiny") {
  const MatrixXd data = uniform(40, p, 1);
  const Sample sample(data);
  const Correlations correlations(sample);
  Parameters point{0.1 + 0.5 * uniform(p, m + 1, 2).array()};
  point.uniquenesses()[3] = 1e-8;
  Parameters gradient;
  const double value = maximum_likelihood(correlations, 0).value(point, &gradient);

  // Sigma itself is well conditioned, so the dense formulas are accurate.
  MatrixXd sigma = outer(point.loadings(), point.loadings());
  sigma.diagonal() += point.uniquenesses();
  MatrixXd weight = sigma;
  const double log_determinant = invert_definite(weight);
  const MatrixXd residuals = sigma - map(sample.corr());
  const MatrixXd weighted = multiply(weight, multiply(residuals, weight));
  CHECK(std::abs(value - log_determinant + weight.cwiseProduct(residuals).sum()) < 1e-6);
  CHECK((gradient.loadings() - 2 * multiply(weighted, point.loadings())).norm() < 1e-5);
  CHECK((gradient.uniquenesses() - weighted.diagonal()).norm() < 1e-5);
}

TEST_CASE("at an exact fit, the expected Hessian undoes a small change of the loadings") {
  const MatrixXd loadings = uniform(p, m, 3).array() - 0.35;
  const Parameters exact = start_from(loadings);
  MatrixXd corr = outer(loadings, loadings);
  corr.diagonal().setOnes();
  const Sample sample = Sample::from_matrix(corr, 100);
  const Correlations correlations(sample);
  const auto criterion = maximum_likelihood(correlations, invert(sample, "This test").log_determinant);

  Parameters point = exact;
  point.loadings() += 1e-5 * uniform(p, m, 4);
  Bounds bounds(sample, m, uniqueness_bound);
  const MatrixXd stepped = Minimizer().minimize(criterion, bounds, point, {1e-12, 1}).point.loadings();
  CHECK((outer(stepped, stepped) - outer(loadings, loadings)).norm() < 1e-8);
}

TEST_CASE("a stationary point that holds the wrong eigenvector is left for the minimum") {
  // Two uncorrelated blocks. One factor on the weaker block is stationary.
  MatrixXd loadings = MatrixXd::Zero(p, 2);
  loadings.col(0).head(5).setConstant(0.8);
  loadings.col(1).tail(4).setConstant(0.4);
  MatrixXd corr = outer(loadings, loadings);
  corr.diagonal().setOnes();
  const Sample sample = Sample::from_matrix(corr, 100);
  const Correlations correlations(sample);
  const auto criterion = maximum_likelihood(correlations, 0);
  Minimizer minimizer;
  Bounds bounds(sample, 1, {});
  const BestOptimum found =
      find_optimum(minimizer, criterion, bounds, start_from(loadings.col(1)), {{1e-8, 100}, 1, 0});
  CHECK(found.converged);
  CHECK((found.point.loadings().cwiseAbs() - loadings.col(0)).norm() < 1e-6);
}
