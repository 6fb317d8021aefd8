// The methods whose loadings are eigenvectors of a known matrix.
#include <algorithm>

#include "extraction/methods.hpp"
#include "extraction/principal_components.hpp"
#include "extraction/start.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr double spss_tolerance = 0.001;

Extraction with_remaining_variance(const MatrixXd& loadings, double least) {
  Extraction result;
  result.loadings = to_matrix(loadings);
  result.uniquenesses = to_vector((1 - loadings.rowwise().squaredNorm().array()).max(least).matrix());
  result.objective = not_a_number;
  return result;
}

VectorXd classical_uniquenesses(const Task& task) {
  if (!task.options.start.empty()) return task.given_start();
  if (const auto inverse = try_invert(task.sample)) return inverse->diagonal.cwiseInverse();
  return start_at_components(task.sample, task.n_factors).uniquenesses();
}

/// Eigenvalues that are zero but for rounding would leave loadings of 1e-8.
Eigenpairs without_rounding(Eigenpairs pairs, double magnitude) {
  for (double& value : pairs.values) value = value > 64 * epsilon * magnitude ? value : 0;
  return pairs;
}

}  // namespace

Extraction extract_components(const Task& task) {
  const Eigenpairs pairs = principal_components(task.sample, task.n_factors, task.options.standardize);
  const double magnitude = task.options.standardize ? pairs.values[0] : 0;
  return with_remaining_variance(loadings_from(without_rounding(pairs, magnitude), task.units), 0);
}

// With D^2 = diag(1 / (R^-1)_ii) and eigenpairs (g, v) of D^-1 R D^-1, a column is D v (g - 1) / sqrt(g)
// (Kaiser 1963).
Extraction extract_image(const Task& task) {
  const VectorXd scale = invert(task.sample, "Image factoring").diagonal.cwiseSqrt();
  const MatrixXd scaled = scale.asDiagonal() * map(task.sample.corr()) * scale.asDiagonal();
  Eigenpairs pairs = top_eigenpairs(scaled, task.n_factors);
  for (double& value : pairs.values) value = value > 1 + 1e-12 ? (value - 1) * (value - 1) / value : 0;
  return with_remaining_variance(loadings_from(pairs, scale), 0);
}

Extraction extract_by_refactoring(const Task& task) {
  const FitOptions& options = task.options;
  const Correlations correlations(task.sample);
  const double tolerance = options.convention == Convention::spss ? spss_tolerance : options.tol;
  VectorXd uniquenesses = classical_uniquenesses(task);
  BlockOptions block;
  for (int iteration = 1;; ++iteration) {
    checkpoint();
    const VectorXd scale =
        options.method == Method::alpha ? alpha_weights(uniquenesses).cwiseSqrt().eval() : task.units;
    TopEigenpairs pairs = top_eigenpairs(Reduced(correlations, scale, uniquenesses), task.n_factors, block);
    const MatrixXd loadings = loadings_from(without_rounding(pairs, scale.cwiseAbs2().minCoeff()), scale);
    Extraction result = with_remaining_variance(loadings, uniqueness_bound);
    result.n_iterations = iteration;
    result.gradient_norm = (map(result.uniquenesses) - uniquenesses).cwiseAbs().maxCoeff();
    result.converged = pairs.converged && result.gradient_norm < tolerance;
    if (result.converged || iteration >= options.max_iter) return result;
    uniquenesses = map(result.uniquenesses);
    block.start = std::move(pairs.vectors);
  }
}

}  // namespace efakit
