// Awkward problems through every method and rotation, for the sanitizers to watch. tests/stress.py checks
// the answers to such problems against the dense route.
#include <doctest/doctest.h>

#include <cmath>

#include "efakit/efakit.hpp"
#include "linalg/dense.hpp"
#include "runtime/random.hpp"

using namespace efakit;

namespace {

Index below(Index limit, Random& random) {
  return static_cast<Index>(random.uniform() * static_cast<double>(limit));
}

Matrix awkward_data(Random& random) {
  const Index p = 3 + below(below(10, random) == 0 ? 60 : 12, random);
  const Index n = 3 + below(below(2, random) == 0 ? p + 2 : 150, random);
  const Index n_true = 1 + below(3, random);
  const double noise = std::pow(10, 1 - (6 * random.uniform() * random.uniform()));
  MatrixXd factors(n, n_true);
  for (double& value : factors.reshaped()) value = random.uniform();
  Matrix data(n, p);
  for (Index j = 0; j < p; ++j) {
    for (Index i = 0; i < n; ++i) data(i, j) = factors(i, j % n_true) + (noise * random.uniform());
  }
  if (below(5, random) == 0) map(data).col(0) = map(data).col(1) + map(data).col(2);
  if (below(5, random) == 0) map(data).col(1) *= 1e160;
  return data;
}

FitOptions random_options(Index p, Index m, Random& random) {
  FitOptions options;
  options.method = static_cast<Method>(below(std::ssize(Choices<Method>::names), random));
  const auto rotation =
      static_cast<RotationMethod>(below(std::ssize(Choices<RotationMethod>::names), random));
  options.rotation.method = rotation;
  if (rotation == RotationMethod::target || rotation == RotationMethod::target_orthogonal) {
    options.rotation.target = Matrix(p, m);
    for (Index i = 0; i < p; ++i) options.rotation.target(i, i % m) = 0.6;
  }
  options.standardize = below(4, random) > 0;
  options.convention = below(5, random) == 0 ? Convention::spss : Convention::efakit;
  options.max_iter = 200;
  return options;
}

/// Whether the problem has the fault that a refusal of this kind claims.
bool has_cause(Kind kind, const Sample& sample, Index n, Index m, const FitOptions& options) {
  const Index p = sample.n_variables();
  const auto deviations = map(sample.std_dev());
  switch (kind) {
    case Kind::too_many_factors:
      return ((p - m) * (p - m)) < p + m || m >= n - 1;
    case Kind::too_few_rows:
      return n <= p;
    case Kind::singular:
      return eigenvalues(sample).back() < 1e-6;
    case Kind::scale:
      return !options.standardize && deviations.maxCoeff() > 1000 * deviations.minCoeff();
    case Kind::option:
      return options.rotation.method == RotationMethod::promax && m > 1;  // it merged two factors
    default:
      return false;
  }
}

}  // namespace

TEST_CASE("awkward problems are refused, or give finite results") {
  int n_fitted = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Matrix data = awkward_data(random);
    // The rows backwards, for a negative stride.
    const DataView view(data.data() + data.rows() - 1, data.rows(), data.cols(), -1, data.rows());
    const Index m = 1 + below(std::min<Index>(data.cols() / 2, 5), random);
    const Sample sample(view);
    const FitOptions options = random_options(data.cols(), m, random);
    try {
      const Fit fitted = fit(sample, m, options);
      const Matrix fitted_scores = scores(fitted, view, static_cast<ScoreMethod>(seed % 4));
      CHECK(map(fitted.loadings()).allFinite());
      CHECK(map(fitted_scores).allFinite());
      CHECK(std::isfinite(statistics(fitted).srmr.value_or(not_a_number)));
      ++n_fitted;
    } catch (const InputError& error) {
      CAPTURE(error.pattern());
      CHECK(has_cause(error.kind(), sample, data.rows(), m, options));
    }
  }
  CHECK(n_fitted > 400);
}
