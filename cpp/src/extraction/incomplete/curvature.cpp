#include "extraction/incomplete/curvature.hpp"

#include <cmath>

#include "data/segments.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"

namespace efakit {
namespace {

// As in descent/expected_hessian.hpp: these floors keep the steps finite, and do not move the optimum.
constexpr double weakest_row_factor = 0.03;
constexpr double least_row_curvature = 1e-4;

struct Leverages {
  MatrixXd dual;
  ArrayXd values;
};

/// With G = ridge I + L'Psi^-1 L over an average row, each variable's G^-1 l / psi and l'G^-1 l / psi. A row
/// that has the variable has all of its term, and not just its share, hence Sherman and Morrison's divisor.
Leverages leverages_of(const RowModel& point, const MatrixXd& weighted, MatrixXd inner, double ridge,
                       const VectorXd& shares) {
  inner.diagonal().array() += ridge;
  (void)invert_definite(inner);
  Leverages found{.dual = multiply(weighted, inner), .values = ArrayXd::Zero(shares.size())};
  for (Index k = 0; k < inner.cols(); ++k)
    found.values += found.dual.col(k).array() * point.values.col(k).array();
  const ArrayXd scale = (1 + ((1 - shares.array()) * found.values)).inverse();
  found.dual.array().colwise() *= scale;
  found.values *= scale;
  return found;
}

}  // namespace

void RowCurvature::renew() {
  MatrixXd explained = -likelihood_.posterior_covariance();
  explained.diagonal().array() += 1 + weakest_row_factor;
  const Index m = explained.rows();
  stretch_.setIdentity(m + 1, m + 1);
  stretch_.topLeftCorner(m, m) = symmetric_power(explained, -0.5);

  const ObservedValues& observed = likelihood_.observed();
  inverses_.resize(m + 1, (m + 1) * observed.n_variables());
  for_each_segment(observed.n_variables(), likelihood_.flops(), [&](Span part) {
    VectorXd packed;
    MatrixXd moments;
    for (Index j = part.first; j < part.first + part.size; ++j) {
      likelihood_.factor_moments(j, packed, moments);
      if (std::isnan(invert_definite(moments)))
        moments = MatrixXd::Identity(m + 1, m + 1) / observed.shares[j];
      inverses_.middleCols(j * (m + 1), m + 1) = moments;
    }
  });
}

bool RowCurvature::update(const RowModel& point, const RowModel& gradient, const VectorXd& bounds) {
  const VectorXd& shares = likelihood_.observed().shares;
  const auto psi = point.uniquenesses().array();
  const MatrixXd weighted = point.loadings().array().colwise() / psi;
  const MatrixXd inner = cross(weighted, (shares.asDiagonal() * point.loadings()).eval());
  precisions_ = (1 - leverages_of(point, weighted, inner, 1, shares).values).max(psi / 1e4) / psi;
  const Leverages found = leverages_of(point, weighted, inner, weakest_row_factor, shares);
  dual_ = found.dual;
  shared_dual_ = shares.asDiagonal() * dual_;

  const ArrayXd before = inverse_curvature_;
  inverse_curvature_ =
      (shares.array() * (((1 - found.values) / psi).square() + (least_row_curvature * precisions_)))
          .inverse();
  if ((psi > bounds.array()).all()) return false;
  inverse_curvature_ =
      (psi <= bounds.array() && reduced(point, gradient).array() > 0).select(0, inverse_curvature_);
  return before.size() > 0 && (inverse_curvature_ == 0 && before > 0).any();
}

// g_psi + J'g_L, for J dpsi = -(I - L U'/2) dPsi U.
VectorXd RowCurvature::reduced(const RowModel& point, const RowModel& gradient) const {
  const MatrixXd along = multiply(shared_dual_, cross(point.loadings(), gradient.loadings()));
  VectorXd sums = gradient.uniquenesses();
  for (Index k = 0; k < along.cols(); ++k)
    sums += dual_.col(k).cwiseProduct((0.5 * along.col(k)) - gradient.values.col(k));
  return sums;
}

void RowCurvature::follow(const RowModel& point, const VectorXd& change, RowModel& moved) const {
  const MatrixXd own = change.asDiagonal() * dual_;
  moved.loadings() -= own;
  multiply(point.loadings(), (0.5 * cross(shared_dual_, own)).eval(), moved.loadings(), Into::add);
}

// The regressions are EM's step. To it is added the step that EM would take in the factors' means and
// covariances if those were free (Liu, Rubin and Wu 1998), which strong factors make slow.
void RowCurvature::solve(const RowModel& point, RowModel& step) const {
  const Index m = point.n_factors();
  const VectorXd change = inverse_curvature_ * reduced(point, step).array();
  MatrixXd expansion = cross(point.loadings(), step.slopes());
  expansion.leftCols(m) *= 0.25;
  expansion.col(m) *= 0.5;

  const MatrixXd pulls = outer(stretch_, step.slopes());
  MatrixXd regressed(m + 1, pulls.cols());
  for (Index j = 0; j < pulls.cols(); ++j)
    multiply(inverses_.middleCols(j * (m + 1), m + 1), pulls.col(j), regressed.col(j));
  cross(regressed, stretch_, step.slopes());
  step.slopes().array().colwise() *= 0.5 * point.uniquenesses().array();
  multiply(point.loadings(), expansion, step.slopes(), Into::add);
  step.uniquenesses() = change;
  follow(point, change, step);
}

}  // namespace efakit
