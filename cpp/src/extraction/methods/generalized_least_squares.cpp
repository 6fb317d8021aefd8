// Generalised least squares (Joreskog and Goldberger 1972), with K = R^-1.
#include <optional>
#include <utility>

#include "extraction/iterative.hpp"

namespace efakit {

Criterion generalized_least_squares(const Correlations& correlations, const CorrelationInverse& inverse) {
  Terms terms{.formula = Formula::generalized_squares,
              .constant = static_cast<double>(correlations.size()),
              .matrix = inverse.matrix(),
              .is_collinear = inverse.is_collinear()};
  terms.weights = terms.matrix.diagonal();
  terms.squares = terms.matrix.cwiseAbs2();
  return {correlations, std::move(terms)};
}

Extraction extract_generalized_least_squares(const Task& task) {
  const Correlations correlations(task.sample);
  // GLS multiplies by the inverse twice, which squares its rounding error.
  const std::optional inverse = invert(task.sample, "GLS", 1e-6);
  return minimize_criterion(task, generalized_least_squares(correlations, *inverse), inverse);
}

}  // namespace efakit
