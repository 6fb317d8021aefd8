// The estimates solve equations g(theta, R) = 0. With H = -dg/dtheta, and c the change in g that a unit's
// influence makes, their covariance is H^-1 (sum c c') H^-T (Huber 1967).
#include "inference/robust/sandwich.hpp"

#include <cmath>
#include <utility>

#include "correlation/inverse.hpp"
#include "efakit/memory.hpp"
#include "extraction/traits.hpp"
#include "inference/robust/estimator.hpp"
#include "inference/robust/unit_products.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"

namespace efakit {
namespace {

struct Equations {
  /// H. The loadings come first, and then the uniquenesses if they are parameters of their own.
  MatrixXd hessian;
  /// How much each variable weighs in H.
  VectorXd magnitudes;
  /// c is made from (weights o U) basis.
  MatrixXd weights;
  MatrixXd basis;
  /// Writes c for a block. If the fit has units, the influences on ln s stand in the p columns after it.
  std::function<void(UnitProducts& block, Out rows)> write;
};

/// g = (w o e) A. DWLS takes its weights as fixed.
Equations pairwise_equations(const Fit& fit, const Estimator& estimator) {
  const MatrixXd& loadings = estimator.loadings;
  const Index p = loadings.rows();
  const Index m = loadings.cols();
  const ResidualWeighting weighting = traits_of(fit.options.method).weighting;
  const MatrixXd misfit = estimator.weights.cwiseProduct(estimator.residuals);
  MatrixXd hessian = estimator.expected_hessian();
  for (Index a = 0; a < m && !follows_wlsmv(fit); ++a) {
    hessian.block(p * a, p * a, p, p) -= misfit;
    // ML's weights move with psi = 1 - diag(AA').
    for (Index b = 0; b < m && weighting == ResidualWeighting::by_uniquenesses; ++b) {
      const VectorXd slopes =
          2 * loadings.col(a).cwiseProduct(loadings.col(b)).cwiseProduct(estimator.factors);
      hessian.block(p * a, p * b, p, p) -= misfit * slopes.asDiagonal();
    }
  }
  // Those of least squares on covariances move with the variances.
  const bool has_moving_weights = weighting == ResidualWeighting::by_units && !fit.options.standardize;
  const auto write = [=](const UnitProducts& block, Out rows) {
    rows.leftCols(p * m) = block.products();
    for (Index a = 0; a < m && has_moving_weights; ++a) {
      const MatrixXd moved = rows.rightCols(p) * (2 * loadings.col(a)).asDiagonal();
      multiply(moved, misfit, rows.middleCols(p * a, p), Into::add);
    }
  };
  return {std::move(hessian), estimator.weights.rowwise().mean(), estimator.weights, loadings, write};
}

/// With K = R^-1, Q = K (R - Sigma) K and B = K A, g is Q A and diag(Q) / 2. K moves with R, so c is
/// (K - Q) U B and diag(K U (K / 2 - Q)).
Equations generalized_equations(const Fit& fit, const Estimator& estimator) {
  const Index p = estimator.loadings.rows();
  const Index m = estimator.loadings.cols();
  const MatrixXd inverse = invert(fit.sample, "GLS").matrix();
  MatrixXd residuals = estimator.residuals;
  residuals.diagonal() = 1 - (estimator.loadings.rowwise().squaredNorm() + estimator.uniquenesses).array();
  const MatrixXd misfit = multiply(multiply(inverse, residuals), inverse);
  const MatrixXd basis = multiply(inverse, estimator.loadings);
  const MatrixXd inner = cross(estimator.loadings, basis);

  MatrixXd hessian(p * (m + 1), p * (m + 1));
  for (Index a = 0; a < m; ++a) {
    for (Index b = 0; b < m; ++b) {
      hessian.block(p * a, p * b, p, p) = (inner(a, b) * inverse) + outer(basis.col(b), basis.col(a));
    }
    hessian.block(p * a, p * a, p, p) -= misfit;
    hessian.block(p * a, p * m, p, p) = inverse * basis.col(a).asDiagonal();
    hessian.block(p * m, p * a, p, p) = basis.col(a).asDiagonal() * inverse;
  }
  hessian.bottomRightCorner(p, p) = inverse.cwiseAbs2() / 2;

  const auto write = [p, m, inverse, left = MatrixXd(inverse - misfit),
                      right = MatrixXd((inverse / 2) - misfit)](UnitProducts& block, Out rows) {
    for (Index a = 0; a < m; ++a)
      multiply(block.products().middleCols(p * a, p), left, rows.middleCols(p * a, p));
    auto diagonal = rows.middleCols(p * m, p);
    diagonal.setZero();
    for (Index j = 0; j + 1 < p; ++j) {
      const Index count = p - 1 - j;
      MatrixXd slab(rows.rows(), count);
      block.reader().correlations(j, slab);
      const MatrixXd slopes = (inverse.col(j).asDiagonal() * right.rightCols(count)) +
                              (right.col(j).asDiagonal() * inverse.rightCols(count));
      outer(slab, slopes, diagonal, Into::add);
    }
  };
  return {std::move(hessian), inverse.diagonal(), MatrixXd::Ones(p, p), basis, write};
}

/// H is singular along the rotations A X, with X skew. Adding N N', where N spans them, picks one solution
/// and changes no other. Each row of N is scaled to the size of its own equations.
MatrixXd inverse_hessian(Equations& equations, const MatrixXd& loadings) {
  const Index p = loadings.rows();
  const MatrixXd scaled = equations.magnitudes.cwiseSqrt().asDiagonal() * loadings;
  const MatrixXd common = outer(scaled, scaled);
  for (Index a = 0; a < loadings.cols(); ++a) {
    equations.hessian.block(p * a, p * a, p, p) += common;
    for (Index b = 0; b < loadings.cols(); ++b) {
      outer(scaled.col(b), scaled.col(a), equations.hessian.block(p * a, p * b, p, p), Into::subtract);
    }
  }
  MatrixXd result = inverse(std::exchange(equations.hessian, {}));
  // On this scale it is of order 1, and the solver's tolerance leaves about 1e-8 of an H that is singular.
  require_identified(result.allFinite() &&
                     result.cwiseAbs().maxCoeff() * equations.magnitudes.minCoeff() < 1e6);
  return result;
}

/// sum c c', both triangles.
MatrixXd meat(const Fit& fit, const Equations& equations, Index size) {
  if (const MatrixXd* known = SharedInfluences::meat_of(fit.sample); known != nullptr && known->size() > 0)
    return *known;
  const Index p = equations.basis.rows();
  const InfluenceForm form = follows_wlsmv(fit) ? InfluenceForm::mplus : InfluenceForm::exact;
  MatrixXd sums = MatrixXd::Zero(size, size);
  for (const Units& units : design_units(fit.sample, readers_of(fit.sample, form))) {
    const auto write = [&](UnitProducts& block, Out rows) {
      if (!fit.options.standardize) block.reader().deviations(rows.rightCols(p));
      equations.write(block, rows);
    };
    const auto use = [&](Out band, Span span) {
      apply_multipliers(units, span, band);
      cross_lower(band, sums, units.sign > 0 ? Into::add : Into::subtract);
    };
    tabulate(units, {equations.weights, equations.basis, size, write, use});
  }
  mirror_lower(sums);
  return sums;
}

/// The covariance is singular, along the rotations and wherever there are fewer units than estimates. The
/// least ridge that outweighs its rounding lets Cholesky's method through.
MatrixXd square_root(const MatrixXd& covariance) {
  for (const double ridge : {1e-14, 1e-10, 1e-6}) {
    MatrixXd root = covariance;
    root.diagonal().array() += ridge * (root.diagonal().array() + root.diagonal().mean());
    if (cholesky(root)) return root;
  }
  require_identified(false);
  return {};
}

class RobustNoise final : public SamplingNoise {
 public:
  explicit RobustNoise(const Fit& fit)
      : has_own_uniquenesses_(traits_of(fit.options.method).weighting == ResidualWeighting::by_inverse),
        has_units_(!fit.options.standardize) {
    const Estimator estimator(fit);
    loadings_ = estimator.loadings;
    const Index p = loadings_.rows();
    const Index n_estimates = loadings_.size() + (has_own_uniquenesses_ ? p : 0);
    const Index size = n_estimates + (has_units_ ? p : 0);
    require_memory(4 * static_cast<double>(size) * static_cast<double>(size), "the robust standard errors");
    Equations equations =
        (has_own_uniquenesses_ ? generalized_equations : pairwise_equations)(fit, estimator);
    const MatrixXd bread = inverse_hessian(equations, loadings_);
    MatrixXd covariance = meat(fit, equations, size);
    covariance.leftCols(n_estimates) = outer(covariance.leftCols(n_estimates), bread);
    covariance.topRows(n_estimates) = multiply(bread, covariance.topRows(n_estimates));
    root_ = square_root(covariance);
  }

  [[nodiscard]] Index n_sources() const override { return root_.cols(); }

  [[nodiscard]] Perturbation source(Index index) const override {
    const Index p = loadings_.rows();
    const auto values = root_.col(index);
    Perturbation change{.loadings = values.head(loadings_.size()).reshaped(p, loadings_.cols()),
                        .deviations = has_units_ ? VectorXd(values.tail(p)) : VectorXd::Zero(p)};
    if (has_own_uniquenesses_) {
      change.uniquenesses = values.segment(loadings_.size(), p);
    } else {
      change.uniquenesses = -2 * loadings_.cwiseProduct(change.loadings).rowwise().sum();
    }
    return change;
  }

 private:
  bool has_own_uniquenesses_;
  bool has_units_;
  MatrixXd loadings_;
  MatrixXd root_;
};

}  // namespace

std::unique_ptr<SamplingNoise> robust_noise(const Fit& fit) { return std::make_unique<RobustNoise>(fit); }

}  // namespace efakit
