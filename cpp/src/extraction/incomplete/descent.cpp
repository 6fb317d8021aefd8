#include "extraction/incomplete/descent.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "extraction/bounds.hpp"
#include "extraction/descent/limits.hpp"
#include "extraction/descent/secants.hpp"
#include "extraction/incomplete/curvature.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// A uniqueness's derivative has errors of epsilon / psi^2, and a size of about one over a typical uniqueness.
// Down to this share of that, it keeps its sign.
constexpr double least_share_of_typical = 1e-6;
// The bounds are brought up to date each time that the gradient has fallen to this share.
constexpr double fall_between_bounds = 0.03;

class RowDescent {
 public:
  RowDescent(RowLikelihood& likelihood, const RowBounds& rule, RowModel start)
      : likelihood_(likelihood), shares_(likelihood.observed().shares), rule_(rule), curvature_(likelihood) {
    here_.point = std::move(start);
    here_.point.uniquenesses() = here_.point.uniquenesses().cwiseMax(least_bound);
    here_.variances.setOnes(shares_.size());
    here_.bounds = wanted_bounds();
    here_.point.uniquenesses() = here_.point.uniquenesses().cwiseMax(here_.bounds);
    here_.value = likelihood_.evaluate(here_.point, gradient_);
    // Gaps add curvature that only the secants know, but those of a wide problem would rival its data in
    // size.
    const Index size = gradient_.values.size();
    arena_.lay_out([&] { secants_.take(arena_, size, size > descent_limits::wide_size ? 4 : 10); });
  }

  RowOptimum run(double tolerance, int max_iterations) && {
    double norm_at_bounds = 1;
    for (int& count = here_.n_iterations;; ++count) {
      checkpoint();
      const auto steps = static_cast<unsigned>(count);
      if (count % descent_limits::hessian_lifetime == 0 ||
          (count < descent_limits::hessian_lifetime && std::has_single_bit(steps)))
        curvature_.renew();
      if (curvature_.update(here_.point, gradient_, here_.bounds)) secants_.forget(true);
      here_.converged = is_within(tolerance);
      if (here_.converged || here_.gradient_norm < fall_between_bounds * norm_at_bounds) {
        norm_at_bounds = here_.gradient_norm;
        if (count < max_iterations && move_bounds(tolerance)) continue;
      }
      if (here_.converged || count >= max_iterations) break;
      if (step()) continue;
      // A direction that fails is tried once more, without the secants.
      if (!secants_.remembers()) break;
      secants_.forget(true);
      if (!step()) break;
    }
    find_variances();
    return std::move(here_);
  }

 private:
  [[nodiscard]] VectorXd wanted_bounds() const {
    const VectorXd& variances = here_.variances;
    VectorXd shares = here_.point.uniquenesses().cwiseQuotient(variances);
    for (const Index j : rule_.thin) shares[j] = infinity;
    const auto ranked = [&](Index rank) {
      std::nth_element(shares.data(), shares.data() + rank, shares.data() + shares.size());
      return shares[rank];
    };
    const Index count = shares.size() - std::ssize(rule_.thin);
    const double median = ranked(count / 2);
    // Each factor can take a variable to its bound, or with gaps a few. That is no sign of precise data.
    const double typical = ranked(std::clamp(4 * here_.point.n_factors(), count / 2, count - 1));
    VectorXd bounds =
        std::max(rule_.fixed.value_or(bound_for(typical)), least_share_of_typical * typical) * variances;
    for (const Index j : rule_.thin) bounds[j] = std::max(bounds[j], median);
    return bounds;
  }

  /// For complete rows, diag(Sigma - S) = psi^2 dF/dpsi wherever the loadings are at their optimum.
  void find_variances() {
    const auto psi = here_.point.uniquenesses().array();
    ArrayXd excess = (psi <= here_.bounds.array()).select(psi.square() * gradient_.uniquenesses().array(), 0);
    for (const Index j : rule_.thin) excess[j] = 0;
    here_.variances = here_.point.loadings().rowwise().squaredNorm().array() + psi - excess.max(0.0).min(psi);
  }

  /// False if no bound that is in play has moved by more than the tolerance.
  bool move_bounds(double tolerance) {
    find_variances();
    const VectorXd wanted = wanted_bounds();
    trial_ = here_.point;
    bool has_moved = false;
    for (Index j = 0; j < wanted.size(); ++j) {
      double& psi = trial_.uniquenesses()[j];
      const bool is_in_play = psi <= std::max(here_.bounds[j], wanted[j]);
      if (is_in_play && std::abs(psi - wanted[j]) <= tolerance * psi) {
        here_.bounds[j] = psi;
        continue;
      }
      here_.bounds[j] = wanted[j];
      has_moved = has_moved || is_in_play;
      // A uniqueness goes along with its bound, unless that falls far, as it does for precise data.
      if (is_in_play && wanted[j] > 0.9 * psi) psi = wanted[j];
    }
    if (!has_moved) return false;
    curvature_.follow(here_.point, trial_.uniquenesses() - here_.point.uniquenesses(), trial_);
    std::swap(here_.point, trial_);
    here_.value = likelihood_.evaluate(here_.point, gradient_);
    return true;
  }

  /// Finds the gradient's norm: its largest element, each over its variable's share and precision.
  bool is_within(double tolerance) {
    const auto psi = here_.point.uniquenesses().array();
    const auto slope = gradient_.uniquenesses().array();
    const ArrayXd scale = (shares_.array() * curvature_.precisions()).inverse();
    const ArrayXd of_psi = scale * (psi <= here_.bounds.array() && slope > 0).select(0, slope.abs());
    ArrayXd of_slopes = ArrayXd::Zero(psi.size());
    for (Index k = 0; k <= gradient_.n_factors(); ++k)
      of_slopes = of_slopes.max(scale * gradient_.values.col(k).array().abs());
    here_.gradient_norm = of_psi.max(of_slopes).maxCoeff();
    const double limit = std::max(tolerance, descent_limits::gradient_rounding * epsilon / psi.minCoeff());
    return std::isfinite(here_.value) && (of_slopes <= limit).all() &&
           (of_psi <= (16 * epsilon * scale / psi.square()).max(limit)).all();
  }

  /// trial = point - length * direction, with the uniquenesses in range and the loadings following them.
  /// Returns whether any was out of range.
  bool place_trial(double length) {
    trial_.values = here_.point.values - (length * direction_.values);
    const auto psi = here_.point.uniquenesses().array();
    // A variable's values may have a far smaller variance than the model gives it.
    const ArrayXd reach = descent_limits::longest_uniqueness_step * psi.max(1.0);
    const VectorXd wanted = trial_.uniquenesses();
    trial_.uniquenesses() = wanted.array().min(psi + reach).max(psi - reach).max(here_.bounds.array());
    if (trial_.uniquenesses() == wanted) return false;
    curvature_.follow(here_.point, trial_.uniquenesses() - wanted, trial_);
    return true;
  }

  /// The line search is that of descent/descent.hpp. False if it finds no lower point.
  bool step() {
    using namespace descent_limits;
    direction_ = gradient_;
    secants_.apply(block_of(flat(direction_)), [&] { curvature_.solve(here_.point, direction_); });
    const double rounding = 64 * epsilon * shares_.cwiseQuotient(here_.point.uniquenesses()).sum();
    double length = 1;
    bool may_grow = true;
    for (int n_trials = 0; n_trials < max_trials; ++n_trials) {
      may_grow = !place_trial(length) && may_grow && length < longest_length;
      const double value = likelihood_.evaluate(trial_, trial_gradient_);
      moved_ = flat(trial_) - flat(here_.point);
      const double before = moved_.dot(flat(gradient_));
      const double after = moved_.dot(flat(trial_gradient_));
      // Near the optimum, values differ by rounding alone, but the derivatives still tell the change.
      const double change =
          std::abs(value - here_.value) <= rounding ? (before + after) / 2 : value - here_.value;
      if (!(before < 0 && change <= sufficient_decrease * before)) {
        if (!(before < 0) && secants_.remembers()) return false;
        const double share = before / (2 * (before - change));
        length *= before < 0 && share > most_shrinkage ? std::min(share, least_shrinkage) : most_shrinkage;
        may_grow = false;
      } else if (may_grow && after < still_steep * before) {
        length *= growth;
      } else {
        if (after - before > -least_secant_curvature * before) {
          auto& pair = secants_.advance();
          map(pair.step).col(0) = moved_;
          map(pair.change).col(0) = flat(trial_gradient_) - flat(gradient_);
          pair.reciprocal = 1 / (after - before);
          secants_.conjugate_newest(here_.n_iterations >= slow_descent);
        }
        std::swap(here_.point, trial_);
        std::swap(gradient_, trial_gradient_);
        here_.value = value;
        return true;
      }
    }
    return false;
  }

  static Eigen::Map<VectorXd> flat(RowModel& model) { return {model.values.data(), model.values.size()}; }

  RowLikelihood& likelihood_;
  const VectorXd& shares_;
  const RowBounds& rule_;
  RowCurvature curvature_;
  Arena<double> arena_;
  SecantRing<double> secants_;
  RowOptimum here_;
  RowModel gradient_;
  RowModel direction_;
  RowModel trial_;
  RowModel trial_gradient_;
  VectorXd moved_;
};

}  // namespace

RowOptimum descend_on_rows(RowLikelihood& likelihood, const RowBounds& rule, RowModel start, double tolerance,
                           int max_iterations) {
  return RowDescent(likelihood, rule, std::move(start)).run(tolerance, max_iterations);
}

}  // namespace efakit
