// The methods whose loadings are eigenvectors of a known matrix.
#include "extraction/methods.hpp"
#include "extraction/principal_components.hpp"
#include "extraction/start.hpp"
#include "linalg/top_eigenpairs.hpp"

namespace efakit {

Extraction with_remaining_variance(Eigenpairs pairs, const VectorXd& scale, double magnitude, double least) {
  // Eigenvalues that are zero but for rounding would leave loadings of 1e-8.
  for (double& value : pairs.values) value = value > 64 * epsilon * magnitude ? value : 0;
  const MatrixXd loadings = loadings_from(pairs, scale);
  Extraction result;
  result.loadings = to_matrix(loadings);
  result.uniquenesses = to_vector((1 - loadings.rowwise().squaredNorm().array()).max(least).matrix());
  result.objective = not_a_number;
  return result;
}

Extraction extract_components(const Task& task) {
  Eigenpairs pairs = principal_components(task.sample, task.n_factors, task.options.standardize);
  const double magnitude = task.options.standardize ? pairs.values[0] : 0;
  return with_remaining_variance(std::move(pairs), task.units, magnitude, 0);
}

// With D^2 = diag(1 / (R^-1)_ii) and eigenpairs (g, v) of D^-1 R D^-1, a column is D v (g - 1) / sqrt(g)
// (Kaiser 1963).
Extraction extract_image(const Task& task) {
  const VectorXd scale = invert(task.sample, "Image factoring").diagonal.cwiseSqrt();
  const MatrixXd scaled = scale.asDiagonal() * map(task.sample.corr()) * scale.asDiagonal();
  Eigenpairs pairs = top_eigenpairs(scaled, task.n_factors);
  for (double& value : pairs.values) value = value > 1 ? (value - 1) * (value - 1) / value : 0;
  return with_remaining_variance(std::move(pairs), scale, 1, 0);
}

}  // namespace efakit
