#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "correlation/inverse.hpp"
#include "efakit/fit.hpp"

namespace efakit {

/// Under this, a uniqueness is lost in the rounding of the criterion: ML's value has errors of about
/// p epsilon / psi.
inline constexpr double least_bound = 1e-9;

/// The bound for a variable of which this share is unexplained by the others. It keeps factanal's bound
/// unless they explain over nine tenths of it.
template <class Real>
[[nodiscard]] Real bound_for(Real unexplained) {
  using std::max, std::min;
  return min(max(0.05 * unexplained, Real(least_bound)), Real(uniqueness_bound));
}

/// The one bound for all variables, if the options or their convention set one.
[[nodiscard]] std::optional<double> fixed_bound(const FitOptions& options);

/// The variables whose uniquenesses are on their bounds.
[[nodiscard]] std::vector<Index> on_bounds(const In& uniquenesses, const In& bounds);

/// The lower bounds of the standardised uniquenesses.
///
/// Wherever the model holds, psi_i <= 1 / (R^-1)_ii, so one bound for all would cut off the true values of
/// precise data. Unless the caller fixes it, each bound follows that limit. Where R has no inverse that tells
/// of the variables, the variance that m principal components leave stands in for it.
///
/// Either can cost more than the fit, so they are found only once a uniqueness falls to factanal's bound,
/// which none exceeds. Until then no bound is in play, and so the result is as if they had been known from
/// the start.
class Bounds {
 public:
  /// Views the sample.
  Bounds(const Sample& sample, Index n_factors, std::optional<double> fixed);

  /// These spare the work for a caller that has the inverse, or what exact components leave, at hand.
  void offer(const CorrelationInverse& inverse);
  void offer_for_wide(const In& left_by_components);

  /// Raises the uniquenesses to their bounds. The other members are for uniquenesses that went through this.
  void enforce(Out uniquenesses);

  /// Finds them now, for a caller that will take many uniquenesses to them.
  void settle() {
    if (!are_known_) find();
  }

  [[nodiscard]] const VectorXd& values() const { return values_; }
  [[nodiscard]] bool is_reached(const In& uniquenesses) const {
    return (uniquenesses.col(0) - values_).minCoeff() <= 0;
  }
  /// At most 1: what a tolerance is multiplied by, so that tiny uniquenesses keep their digits too.
  [[nodiscard]] double refinement(const In& uniquenesses) const;

 private:
  [[nodiscard]] bool trusts_inverse() const;
  void follow(const In& unexplained);
  void find();

  const Sample& sample_;
  Index n_factors_;
  VectorXd values_;
  double smallest_;
  bool are_known_;
};

}  // namespace efakit
