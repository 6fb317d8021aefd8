// Image factoring (Kaiser 1963). With D^2 = diag(1 / (R^-1)_ii) and eigenpairs (g, v) of D^-1 R D^-1, a
// column of loadings is D v (g - 1) / sqrt(g).
#include <utility>

#include "extraction/refactoring.hpp"
#include "linalg/top_eigenpairs.hpp"

namespace efakit {

Extraction extract_image(const Task& task) {
  const VectorXd scale = invert(task.sample, "Image factoring").diagonal.cwiseSqrt();
  const MatrixXd scaled = scale.asDiagonal() * map(task.sample.corr()) * scale.asDiagonal();
  Eigenpairs pairs = top_eigenpairs(scaled, task.n_factors);
  for (double& value : pairs.values) value = value > 1 ? (value - 1) * (value - 1) / value : 0;
  return with_remaining_variance(std::move(pairs), scale, 1);
}

}  // namespace efakit
