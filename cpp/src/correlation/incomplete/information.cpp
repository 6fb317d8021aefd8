#include "correlation/incomplete/information.hpp"

#include <cmath>
#include <utility>

#include "correlation/scaled.hpp"
#include "efakit/errors.hpp"
#include "linalg/cholesky.hpp"

namespace efakit {

FilledPattern::FilledPattern(Pattern pattern, const MatrixXd& precision)
    : Pattern(std::move(pattern)), covariance(std::ssize(gaps), std::ssize(gaps)) {
  conditional_covariance(gaps, precision, covariance);
  VectorXd pull(covariance.rows());
  for (auto row : rows.colwise()) {
    for (Index a = 0; a < pull.size(); ++a) pull[a] = precision.col(gaps[a]).dot(row);
    for (Index a = 0; a < pull.size(); ++a) row[gaps[a]] = -covariance.col(a).dot(pull);
  }
}

FimlEstimate::FimlEstimate(const Sample& sample) : z(standardized(sample.state())), weight(z.rows->weight) {
  const Index p = z.n_cols();
  z.scale *= std::sqrt(weight);
  moments.setIdentity(p + 1, p + 1);
  moments.topLeftCorner(p, p) = map(sample.corr());
  precision = moments;
  if (std::isnan(invert_definite(precision))) refuse_flat_likelihood();
  for (Pattern& pattern : group_by_pattern(z, *sample.state().kinds))
    patterns.emplace_back(std::move(pattern), precision);
}

void refuse_flat_likelihood() {
  throw InputError(Kind::undefined,
                   "So much is missing that FIML's likelihood does not determine every correlation. Drop the "
                   "emptiest columns.");
}

}  // namespace efakit
