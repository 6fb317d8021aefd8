#include "extraction/start.hpp"

#include <algorithm>
#include <cmath>

#include "extraction/descent/rough_start.hpp"
#include "extraction/principal_components.hpp"
#include "extraction/sparse_components.hpp"
#include "linalg/top_eigenpairs.hpp"

namespace efakit {

MatrixXd loadings_from(const Eigenpairs& pairs, const VectorXd& scale, double least) {
  MatrixXd loadings(scale.size(), pairs.values.size());
  for (Index k = 0; k < loadings.cols(); ++k) {
    loadings.col(k) = std::sqrt(std::max(pairs.values[k], least)) * pairs.vectors.col(k).cwiseQuotient(scale);
  }
  return loadings;
}

Parameters parameters(const In& loadings, const In& uniquenesses) {
  Parameters point;
  point.resize(loadings.rows(), loadings.cols());
  point.loadings() = loadings;
  point.uniquenesses() = uniquenesses.col(0);
  return point;
}

Parameters start_at(const Criterion& criterion, const VectorXd& uniquenesses, Index n_factors) {
  const Correlations& correlations = criterion.correlations();
  const VectorXd scale = criterion.scale(uniquenesses);
  if (const Matrix* corr = correlations.dense()) {
    RoughStart<double> rough(scale.size(), n_factors);
    if (rough.find_subspace(block_of(*corr), &correlations, block_of(scale), block_of(uniquenesses))) {
      Parameters start;
      start.resize(scale.size(), n_factors);
      start.uniquenesses() = uniquenesses;
      if (!rough.write_loadings(block_of(scale), block_of(start.loadings()))) {
        Eigenpairs pairs = eigenpairs(map(rough.projection()));
        pairs.vectors = multiply(map(rough.basis()), pairs.vectors);
        start.loadings() = loadings_from(pairs, scale, weakest_start);
      }
      return start;
    }
  }
  const Reduced reduced(correlations, scale, uniquenesses);
  const Eigenpairs pairs =
      top_eigenpairs(reduced, n_factors, {.tolerance = 0.01, .max_columns = 20 * n_factors, .start = {}});
  return parameters(loadings_from(pairs, scale, weakest_start), uniquenesses);
}

Parameters start_from(const MatrixXd& loadings) {
  const VectorXd left = 1 - loadings.rowwise().squaredNorm().array();
  return parameters(loadings, left);
}

Parameters start_without_inverse(const Criterion& criterion, Index n_factors) {
  const Correlations& correlations = criterion.correlations();
  // Only wide data take their bounds from the start, which must then be exact.
  if (const Sample& sample = correlations.sample(); iterates_sparse(sample, n_factors) && !sample.is_wide()) {
    const VectorXd ones = VectorXd::Ones(correlations.size());
    return start_from(loadings_from(sparse_components(sample, ones, n_factors, 0.01), ones));
  }
  if (correlations.dense() == nullptr) return start_at_components(correlations.sample(), n_factors);
  return start_from(start_at(criterion, VectorXd::Constant(correlations.size(), 0.5), n_factors).loadings());
}

Parameters start_at_components(const Sample& sample, Index n_factors) {
  const VectorXd ones = VectorXd::Ones(sample.n_variables());
  return start_from(loadings_from(principal_components(sample, n_factors, true), ones));
}

}  // namespace efakit
