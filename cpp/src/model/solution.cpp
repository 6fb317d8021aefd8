#include "efakit/solution.hpp"

#include <numeric>

#include "correlation/dimensions.hpp"
#include "model/fit.hpp"
#include "runtime/checks.hpp"

namespace efakit {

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

}  // namespace efakit
