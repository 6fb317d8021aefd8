// Diagonally weighted least squares (Muthen, du Toit and Spisic 1997): F is the sum over the pairs of
// w (r - sigma)^2, where w is the precision of that correlation.
#include <optional>
#include <utility>

#include "correlation/design.hpp"
#include "efakit/memory.hpp"
#include "extraction/iterative.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message needs_rows{
    "dwls_needs_rows", Kind::needs_rows,
    "DWLS takes its weights from the rows of the data, which this sample does not hold. Use method 'uls'.",
    "DWLS 的权重要由原始数据算出，而该样本不含原始数据。请改用 'uls' 方法。"};

/// The minimiser steps by K = diag(k), with k_j k_k near w_jk, and its secants learn the difference. The
/// diagonal weighs k_j^2, which matters only where a uniqueness is on its bound.
class DiagonallyWeighted final : public Criterion {
 public:
  DiagonallyWeighted(const Correlations& correlations, MatrixXd weights)
      : Criterion(correlations), weights_(std::move(weights)), residuals_(weights_.rows(), weights_.cols()) {
    factors_ = weights_.rowwise().sum() / static_cast<double>(weights_.rows() - 1);
    const double least = factors_.minCoeff();
    unit_ = least * least / factors_.mean();
    factors_ /= least;
    weights_ /= unit_;
    weights_.diagonal() = factors_.cwiseAbs2();
    rounding_ = 64 * epsilon * weights_.cwiseProduct(map(correlations.sample().corr()).cwiseAbs2()).sum();
  }

  // With E = w o (Sigma - R): dF/dL = 2 E L and dF/dpsi = diag(E).
  void evaluate(const Parameters& point, Evaluation& result, Metric& metric) const override {
    const auto loadings = point.loadings();
    metric.weights = factors_;
    metric.weighted = factors_.asDiagonal() * loadings;
    cross(loadings, metric.weighted, metric.inner);

    outer(loadings, loadings, residuals_);
    residuals_.diagonal() += point.uniquenesses();
    residuals_ -= map(correlations().sample().corr());
    result.value = weights_.cwiseProduct(residuals_.cwiseAbs2()).sum() / 2;
    result.rounding = rounding_;
    residuals_.array() *= weights_.array();
    DenseOperator(residuals_).apply(loadings, result.gradient.loadings());
    result.gradient.loadings() *= 2;
    result.gradient.uniquenesses() = residuals_.diagonal();
  }

  void unweight(const Parameters& /*point*/, In block, In /*projection*/, Out out) const override {
    out = block.array().colwise() / factors_.array();
  }

  /// Starts and the canonical form are those of ULS.
  [[nodiscard]] VectorXd scale(const In& uniquenesses) const override {
    return VectorXd::Ones(uniquenesses.rows());
  }
  [[nodiscard]] bool has_eigenvector_optima() const override { return false; }
  [[nodiscard]] double reported(double value) const override { return unit_ * value; }

 private:
  /// w / unit_, so that the smallest k is 1.
  MatrixXd weights_;
  VectorXd factors_;
  double unit_;
  double rounding_;
  mutable MatrixXd residuals_;
};

}  // namespace

Extraction extract_diagonally_weighted(const Task& task) {
  if (!task.sample.has_rows()) throw InputError(needs_rows());
  const auto p = static_cast<double>(task.sample.n_variables());
  require_memory(4 * p * p, "DWLS");
  const Correlations correlations(task.sample);
  return minimize_criterion(task, DiagonallyWeighted(correlations, map(precision_weights(task.sample))),
                            starts_from_inverse(task) ? try_invert(task.sample) : std::nullopt);
}

}  // namespace efakit
