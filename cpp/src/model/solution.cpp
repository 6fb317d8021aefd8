#include "efakit/solution.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "correlation/dimensions.hpp"
#include "extraction/bounds.hpp"
#include "extraction/traits.hpp"
#include "model/fit.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw InputError(Kind::damaged, std::string("The fit is damaged: ") + what + ".");
}

bool is_finite(const Matrix& matrix, Index rows, Index cols) {
  return matrix.rows() == rows && matrix.cols() == cols && map(matrix).allFinite();
}

bool is_close(const In& got, const In& expected) {
  return (got - expected).norm() <= 1e-6 * std::max(got.norm(), expected.norm());
}

}  // namespace

Vector communalities(const Fit& fit) {
  return to_vector(map(fit.extraction.loadings).rowwise().squaredNorm());
}

Shares shares(const Vector& variance, const Sample& sample, bool standardize) {
  Shares result{to_vector(map(variance) / units_of(sample, standardize).squaredNorm()),
                Vector(variance.size())};
  std::partial_sum(result.proportion.begin(), result.proportion.end(), result.cumulative.begin());
  return result;
}

Matrix reproduced(const Fit& fit) {
  const Index size = fit.sample.n_variables();
  require_memory(static_cast<double>(size) * static_cast<double>(size), "the reproduced matrix");
  Matrix sigma(size, size);
  outer_lower(fit.extraction.loadings, sigma);
  mirror_lower(sigma);
  map(sigma).diagonal() += map(fit.uniquenesses());
  return sigma;
}

Matrix residuals(const Fit& fit) {
  const VectorXd units = units_of(fit.sample, fit.options.standardize);
  const auto corr = map(fit.sample.corr());
  Matrix result = reproduced(fit);
  for (Index j = 0; j < units.size(); ++j) {
    map(result).col(j) = (units[j] * units).cwiseProduct(corr.col(j)) - map(result).col(j);
  }
  return result;
}

std::vector<Index> groups(const Matrix& loadings) {
  std::vector<Index> main(static_cast<std::size_t>(loadings.rows()));
  for (Index i = 0; i < loadings.rows(); ++i) map(loadings).row(i).cwiseAbs().maxCoeff(main.data() + i);
  return main;
}

std::vector<Index> empty_factors(const Matrix& loadings) {
  std::vector<Index> empty;
  for (Index k = 0; k < loadings.cols(); ++k) {
    if (map(loadings).col(k).isZero(0)) empty.push_back(k);
  }
  return empty;
}

void validate(const Fit& fit) {
  const Index p = fit.sample.n_variables();
  const Index m = fit.n_factors();
  const Rotated& rotated = fit.rotated;
  const Matrix& unrotated = fit.extraction.loadings;
  validate_all(fit.options, p, m);
  require(
      is_finite(unrotated, p, m) && is_finite(rotated.loadings, p, m) && is_finite(rotated.structure, p, m),
      "the loadings must be finite, with a row for each variable");
  require(is_finite(rotated.rotation_matrix, m, m) && is_finite(rotated.factor_correlations, m, m),
          "the rotation matrix and the factor correlations must be finite, with a row for each factor");
  require(std::ssize(fit.uniquenesses()) == p, "there must be a uniqueness for each variable");
  const ArrayXd uniquenesses = standardized_uniquenesses(fit);
  const bool may_vanish = !traits_of(fit.options.method).iterates;
  const double least = may_vanish ? 0 : fit.options.min_uniqueness.value_or(least_bound) / 2;
  require((uniquenesses >= least).all() && (uniquenesses < 2).all(), "a uniqueness is out of range");
  require((standardized(fit, unrotated).array().abs() < 100).all(), "a loading is out of range");
  require(std::ranges::all_of(fit.extraction.heywood, [p](Index i) { return i >= 0 && i < p; }),
          "a Heywood variable is out of range");
  require(is_close(multiply(unrotated, rotated.rotation_matrix), rotated.loadings),
          "the loadings are not the unrotated ones times the rotation matrix");
  require(is_close(multiply(rotated.loadings, rotated.factor_correlations), rotated.structure),
          "the structure is not the loadings times the factor correlations");
  const VectorXd variance = map(rotated.loadings).cwiseProduct(map(rotated.structure)).colwise().sum();
  require(std::ssize(rotated.variance) == m && is_close(variance, map(rotated.variance)),
          "the variances are not those of the loadings");
}

}  // namespace efakit
