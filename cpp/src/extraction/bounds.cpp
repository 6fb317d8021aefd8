#include "extraction/bounds.hpp"

#include <algorithm>

#include "correlation/effective_rows.hpp"
#include "efakit/conventions.hpp"
#include "extraction/start.hpp"

namespace efakit {
namespace {

// The default tolerance, 1e-8, leaves a uniqueness of this size four digits.
constexpr double refined_below = 1e-4;

}  // namespace

std::optional<double> fixed_bound(const FitOptions& options) {
  return options.min_uniqueness ? options.min_uniqueness : rules_of(options.convention).min_uniqueness;
}

std::vector<Index> on_bounds(const In& uniquenesses, const In& bounds) {
  std::vector<Index> variables;
  for (Index i = 0; i < bounds.rows(); ++i) {
    if (uniquenesses(i, 0) <= bounds(i, 0) * (1 + 1e-9)) variables.push_back(i);
  }
  return variables;
}

Bounds::Bounds(const Sample& sample, Index n_factors, std::optional<double> fixed)
    : sample_(sample),
      n_factors_(n_factors),
      values_(VectorXd::Constant(sample.n_variables(), fixed.value_or(uniqueness_bound))),
      smallest_(fixed.value_or(uniqueness_bound)),
      are_known_(fixed.has_value()) {}

void Bounds::offer(const CorrelationInverse& inverse) {
  if (!are_known_ && trusts_inverse()) follow(inverse.diagonal.cwiseInverse().eval());
}

void Bounds::offer_for_wide(const In& left_by_components) {
  if (!are_known_ && sample_.is_wide()) follow(left_by_components);
}

void Bounds::enforce(Out uniquenesses) {
  if (!are_known_ && uniquenesses.col(0).minCoeff() <= uniqueness_bound) find();
  uniquenesses.col(0) = uniquenesses.col(0).cwiseMax(values_);
}

double Bounds::refinement(const In& uniquenesses) const {
  if (smallest_ >= refined_below) return 1;
  const auto psi = uniquenesses.col(0).array();
  return std::min((psi > values_.array()).select(psi, 1).minCoeff() / refined_below, 1.0);
}

/// Smoothing leaves eigenvalues on an arbitrary floor, which would rule the inverse.
bool Bounds::trusts_inverse() const { return !sample_.summary().smoothed && !is_short_of_rows(sample_); }

/// Where nothing is left, or less, R has rank m or is indefinite, and that is no sign of precision.
void Bounds::follow(const In& unexplained) {
  // In place, since a descent views them.
  values_.col(0) = unexplained.col(0).unaryExpr(
      [](double share) { return share > dependence ? bound_for(share) : uniqueness_bound; });
  smallest_ = values_.minCoeff();
  are_known_ = true;
}

void Bounds::find() {
  if (const auto inverse = trusts_inverse() ? try_invert(sample_) : std::nullopt) return offer(*inverse);
  const Parameters components = start_at_components(sample_, n_factors_);
  follow(components.uniquenesses());
}

}  // namespace efakit
