// Principal components as factors: the top eigenvectors of R, times the roots of their eigenvalues.
#include <utility>

#include "extraction/principal_components.hpp"
#include "extraction/refactoring.hpp"

namespace efakit {

Extraction extract_components(const Task& task) {
  Eigenpairs pairs = principal_components(task.sample, task.n_factors, task.options.standardize);
  const double magnitude = task.options.standardize ? pairs.values[0] : 0;
  return with_remaining_variance(std::move(pairs), task.units, magnitude);
}

}  // namespace efakit
