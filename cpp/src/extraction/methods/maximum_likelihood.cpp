// Maximum likelihood (Lawley and Maxwell 1971), with K = Sigma^-1 by Woodbury's identity.
#include <algorithm>
#include <memory>
#include <optional>

#include "correlation/effective_rows.hpp"
#include "extraction/iterative.hpp"
#include "kernels/strips.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

// Along a negative eigenvalue, the likelihood grows without limit as Sigma becomes singular.
constexpr Message indefinite{
    "no_likelihood", Kind::indefinite,
    "Maximum likelihood needs correlations that data could have, but the matrix is indefinite: its smallest "
    "eigenvalue is {smallest_eigenvalue}. Pass smooth=True to the Sample to use the nearest correlation "
    "matrix. "
    "Principal components, principal axis and ULS accept it as it is.",
    "最大似然法要求相关矩阵是半正定的，但其最小特征值为 {smallest_eigenvalue}。"
    "smooth=True 可改用最接近的相关矩阵。"
    "主成分分析法、主轴因式分解法和未加权最小平方法可直接使用该矩阵。"};

// Woodbury's identity as it stands has errors of epsilon / psi^2. Down to this psi, they stay under
// the default tolerance. Below it, more careful and slower steps keep them near epsilon / psi.
constexpr double tiny_uniqueness = 3e-4;
// From this psi_i K_ii up, the cancellation in dF/dpsi_i costs at most two digits.
constexpr double heywood_share = 0.01;

class MaximumLikelihood final : public Criterion {
 public:
  MaximumLikelihood(const Correlations& correlations, double log_determinant)
      : Criterion(correlations), log_determinant_(log_determinant), precisions_(correlations.size()) {}

  /// Tiny uniquenesses make I + L'Psi^-1 L ill-conditioned, unless it is diagonal. F does not depend on the
  /// rotation of L, so it is then evaluated in the rotation that makes it so.
  void evaluate(const Parameters& point, Evaluation& result, Metric& metric) const override {
    if (point.uniquenesses().minCoeff() >= tiny_uniqueness) return by_woodbury(point, result, metric);
    metric.spare = point.loadings().array().colwise() / point.uniquenesses().array();
    const MatrixXd axes = eigenpairs(cross(point.loadings(), metric.spare)).vectors;
    Parameters canonical = point;
    multiply(point.loadings(), axes, canonical.loadings());
    by_woodbury(canonical, result, metric);
    mend_heywood_gradients(canonical, result, metric);
    result.gradient.loadings() = outer(result.gradient.loadings(), axes);
    metric.weighted = outer(metric.weighted, axes);
    cross(point.loadings(), metric.weighted, metric.inner);
  }

  void unweight(const Parameters& point, In block, In projection, Out out) const override {
    scale_rows(point.uniquenesses(), block, out);
    multiply(point.loadings(), projection, out, Into::add);
  }

  /// A sample that is short of rows has no ln|R| to subtract.
  [[nodiscard]] double reported(double value) const override {
    return is_short_of_rows(correlations().sample()) ? value : std::max(value, 0.0);
  }

 private:
  void by_woodbury(const Parameters& point, Evaluation& result, Metric& metric) const {
    const Index n_variables = point.n_variables();
    const Index n_factors = point.n_factors();
    const In loadings = point.loadings();
    const In psi = point.uniquenesses();
    Out precisions = precisions_;
    Out scaled = metric.spare;
    Out weighted = metric.weighted;
    Out weights = metric.weights;
    Out gradient = result.gradient.loadings();
    Out psi_gradient = result.gradient.uniquenesses();

    // S = Psi^-1 L, B = K L = S (I + L'S)^-1 and K = Psi^-1 - S B'.
    StripTotals total = StripTotals::Zero();
    StripTotals largest = StripTotals::Zero();
    for_each_strip(n_variables, [&](auto rows) {
      const auto precision = rows(psi).inverse().eval();
      rows(precisions) = precision;
      rows.of(total) += precision;
      rows.of(largest) = rows.of(largest).max(precision);
      for (Index k = 0; k < n_factors; ++k) rows(scaled, k) = precision * rows(loadings, k);
    });
    cross(loadings, scaled, metric.inner);
    metric.inner.diagonal().array() += 1;
    const double log_determinant = invert_definite(metric.inner) + sum_of_logs(psi.data(), n_variables);
    multiply(scaled, metric.inner, weighted);
    metric.inner = -metric.inner;
    metric.inner.diagonal().array() += 1;

    // With E = (Sigma - R) B = L - R B, dF/dL = 2 K E and
    // psi^2 dF/dpsi = diag(Sigma - R - L E' - Psi K E L').
    correlations().apply(weighted, gradient);
    StripTotals explained = StripTotals::Zero();
    for_each_strip(n_variables, [&](auto rows) {
      auto common = (rows(psi) * 0).eval();
      auto weight = rows(precisions).eval();
      for (Index k = 0; k < n_factors; ++k) {
        common += rows(loadings, k) * rows(gradient, k);
        weight -= rows(scaled, k) * rows(weighted, k);
        rows(gradient, k) = rows(loadings, k) - rows(gradient, k);
      }
      rows.of(explained) += common * rows(precisions);
      rows(psi_gradient) = common + rows(psi) - 1;
      rows(weights) = weight;
    });
    cross(weighted, gradient, metric.spare_square);
    multiply(loadings, metric.spare_square, gradient, Into::subtract);  // Psi K E
    for_each_strip(n_variables, [&](auto rows) {
      const auto precision = rows(precisions).eval();
      auto derivative = rows(psi_gradient).eval();
      for (Index k = 0; k < n_factors; ++k) {
        derivative -= rows(loadings, k) * rows(gradient, k);
        rows(gradient, k) *= 2 * precision;
      }
      rows(psi_gradient) = derivative * precision.square();
    });

    result.value =
        log_determinant - log_determinant_ + (total - explained).sum() - static_cast<double>(n_variables);
    // Inverting I + L'S multiplies the error of `explained` by up to 1 / psi, which evaluate() keeps in
    // check.
    result.rounding = 16 * epsilon * total.sum() * std::min(largest.maxCoeff(), 1 / tiny_uniqueness);
    result.gradient_rounding = 16 * epsilon * largest.maxCoeff();
  }

  /// Woodbury's dF/dpsi_i is a difference over psi_i^2, which cancels where psi_i is far under the variance
  /// that the other variables leave, 1 / K_ii. That holds for m variables at most. For them it is taken from
  /// the column k = K e_i = (e_i - B l_i) / psi_i, as k_i - k'R k.
  void mend_heywood_gradients(const Parameters& point, Evaluation& result, const Metric& metric) const {
    const auto psi = point.uniquenesses();
    for (Index i = 0; i < psi.size(); ++i) {
      if (psi[i] >= tiny_uniqueness || psi[i] * metric.weights[i] >= heywood_share) continue;
      VectorXd column = -multiply(metric.weighted, point.loadings().row(i).transpose().eval());
      column[i] += 1;
      column /= psi[i];
      VectorXd image(column.size());
      correlations().apply(column, image);
      result.gradient.uniquenesses()[i] = column[i] - column.dot(image);
    }
  }

  double log_determinant_;
  mutable ArrayXd precisions_;
};

}  // namespace

std::unique_ptr<Criterion> maximum_likelihood(const Correlations& correlations, double log_determinant) {
  return std::make_unique<MaximumLikelihood>(correlations, log_determinant);
}

Extraction extract_maximum_likelihood(const Task& task) {
  constexpr auto purpose = "Maximum likelihood";
  const Correlations correlations(task.sample);
  std::optional<CorrelationInverse> inverse;
  double offset = 0;
  if (starts_from_inverse(task)) {
    inverse = invert(task.sample, purpose);
    offset = inverse->log_determinant;
  } else if (!is_short_of_rows(task.sample)) {
    offset = log_determinant(task.sample, purpose);
  } else if (task.sample.is_indefinite()) {
    throw InputError(indefinite({{"smallest_eigenvalue", task.sample.smallest_eigenvalue()}}));
  }
  return minimize_criterion(task, MaximumLikelihood(correlations, offset), inverse);
}

}  // namespace efakit
