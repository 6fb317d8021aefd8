#include "extraction/restarts.hpp"

#include <algorithm>
#include <numeric>

#include "extraction/start.hpp"

namespace efakit {

Neighbourhood::Neighbourhood(MatrixXd wider, Index n_factors, const VectorXd& weights)
    : wider_(std::move(wider)), n_factors_(n_factors), by_weight_(static_cast<std::size_t>(weights.size())) {
  std::iota(by_weight_.begin(), by_weight_.end(), 0);
  std::ranges::stable_sort(by_weight_, [&](Index a, Index b) { return weights[a] > weights[b]; });
}

Parameters Neighbourhood::pinned(const Criterion& criterion, Bounds& bounds, VectorXd uniquenesses,
                                 Index rank) const {
  double& psi = uniquenesses[by_weight_[static_cast<std::size_t>(rank)]];
  psi = bound_for(psi);
  bounds.enforce(uniquenesses);
  return start_at(criterion, uniquenesses, n_factors_);
}

Index Neighbourhood::n_exchanges() const { return n_factors_ * (wider_.cols() - n_factors_); }

Parameters Neighbourhood::exchanged(Index choice) const {
  const Index n_next = wider_.cols() - n_factors_;
  MatrixXd loadings = wider_.leftCols(n_factors_);
  loadings.col(n_factors_ - 1 - (choice / n_next)) = wider_.col(n_factors_ + (choice % n_next));
  return start_from(loadings);
}

Parameters Neighbourhood::mixed(Random& random) const {
  MatrixXd noise(wider_.cols(), wider_.cols());
  for (double& value : noise.reshaped()) value = random.uniform() - 0.5;
  return start_from(multiply(wider_, eigenpairs(noise).vectors.leftCols(n_factors_)));
}

}  // namespace efakit
