#include "efakit/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "correlation/dimensions.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/indexing.hpp"
#include "linalg/products.hpp"
#include "linalg/woodbury.hpp"
#include "model/fit.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"
#include "scoring/standardizer.hpp"

namespace efakit {
namespace {

constexpr Index values_per_item = 16384;

/// With z = Psi^-1/2 (x - mean), B = Psi^-1/2 A and K = I + B'B, Woodbury's identity gives
/// -2 ln f(x) = z'z - z'B K^-1 B'z + ln|K| + sum ln(2 pi psi).
/// Ordinal items have no such form. With z standardised it is z'C^-1 z + ln|C| + sum ln(2 pi variance).
class Density {
 public:
  explicit Density(const ScoringModel& model) : standardizer_(model), items_(model.items()) {
    const ArrayXd variances =
        items_ != nullptr ? VectorXd::Ones(model.loadings().rows()) : model.uniquenesses();
    constants_ = (2 * std::numbers::pi * variances).log() + (2 * map(model.sample().std_dev()).array().log());
    constant_ = constants_.sum();
    if (items_ != nullptr) {
      constant_ += items_->log_determinant;
      return;
    }
    const ArrayXd roots = variances.sqrt();
    standardizer_.rescale(roots.inverse());
    loadings_ = model.loadings().array().colwise() / roots;
    information_ = cross(loadings_, loadings_);
    information_.diagonal().array() += 1;
    inverse_ = information_;
    constant_ += invert_definite(inverse_);
  }

  void evaluate(DataView rows, Index first, double* out) const {
    MatrixXd z(rows.cols(), rows.rows());
    standardizer_.pack_transposed(rows, 0, z);
    const VectorXd distances = squared_distances(z);
    for (Index i = 0; i < rows.rows(); ++i) {
      const double deviance = distances[i] + constant_;
      out[i] = -0.5 * (std::isfinite(deviance) ? deviance : marginal_deviance(z.col(i), first + i));
    }
  }

 private:
  [[nodiscard]] VectorXd squared_distances(const MatrixXd& z) const {
    if (items_ != nullptr) return z.cwiseProduct(multiply(items_->precision, z)).colwise().sum();
    const MatrixXd sums = cross(loadings_, z);
    return z.colwise().squaredNorm() - sums.cwiseProduct(multiply(inverse_, sums)).colwise().sum();
  }

  [[nodiscard]] double marginal_deviance(VectorXd z, Index position) const {
    refuse_infinity(z, position);
    std::vector<Index> gaps;
    for (Index j = 0; j < z.size(); ++j) {
      if (std::isnan(z[j])) gaps.push_back(j);
    }
    if (std::ssize(gaps) == z.size()) return 0;
    z(gaps).setZero();
    // So far out that the squares overflow.
    if (std::isinf(z.squaredNorm())) return infinity;
    const double constant = constants_.sum() - constants_(gaps).sum();
    return constant + (items_ != nullptr ? by_precision(z, gaps) : by_factors(z, gaps));
  }

  [[nodiscard]] double by_factors(const VectorXd& z, const std::vector<Index>& gaps) const {
    const MatrixXd absent = loadings_(gaps, AllIndices());
    MatrixXd inverse = information_;
    cross(absent, absent, inverse, Into::subtract);
    const double log_determinant = invert_definite(inverse);
    const MatrixXd sums = cross(loadings_, z);
    return z.squaredNorm() - sums.cwiseProduct(multiply(inverse, sums)).sum() + log_determinant;
  }

  /// For P = C^-1, the observed block of C has the inverse P_oo - P_om P_mm^-1 P_mo, and determinant
  /// |C||P_mm|.
  [[nodiscard]] double by_precision(const VectorXd& z, const std::vector<Index>& gaps) const {
    const VectorXd image = multiply(items_->precision, z);
    const VectorXd absent = image(gaps);
    MatrixXd inverse = items_->precision(gaps, gaps);
    const double log_determinant = items_->log_determinant + invert_definite(inverse);
    return z.dot(image) - absent.dot(multiply(inverse, absent).col(0)) + log_determinant;
  }

  Standardizer standardizer_;
  const ScoredItems* items_;
  /// ln(2 pi psi), or ln(2 pi variance), for each variable.
  VectorXd constants_;
  MatrixXd loadings_;
  MatrixXd information_;
  MatrixXd inverse_;
  double constant_ = 0;
};

}  // namespace

Vector log_likelihoods(const Fit& fit, DataView data) {
  const Index p = fit.sample.n_variables();
  if (fit.sample.mean().empty())
    throw InputError(Kind::needs_rows, "A sample made from a matrix has no means, so no likelihood.");
  check_width(data, p);
  const std::optional<Matrix> blanked = without_codes(data, fit.sample.summary().missing_codes);
  if (blanked) data = *blanked;
  const ScoringModel model(fit);
  const Density density(model);
  Vector result(static_cast<std::size_t>(data.rows()));
  const Index step = std::max<Index>(values_per_item / p, 4);
  const Index n_items = (data.rows() + step - 1) / step;
  const Index depth = model.items() != nullptr ? p : fit.n_factors();
  const double flops = 8 * static_cast<double>(data.rows()) * static_cast<double>(p * depth);
  parallel_for(n_items, worker_count(n_items, flops), [&](Index item, int /*worker*/) {
    const Index first = item * step;
    density.evaluate(data.block(first, 0, std::min(step, data.rows() - first), p), first,
                     result.data() + first);
  });
  return result;
}

Matrix precision(const Fit& fit) {
  const VectorXd scale = units_of(fit.sample, fit.options.standardize).cwiseInverse();
  require_memory(3 * static_cast<double>(scale.size()) * static_cast<double>(scale.size()),
                 "the precision matrix");
  const MatrixXd scaling = scale.asDiagonal();
  const VectorXd uniquenesses = positive_uniquenesses(fit);
  return to_matrix(
      solve_model(standardized(fit, fit.extraction.loadings), uniquenesses, scaling).array().colwise() *
      scale.array());
}

}  // namespace efakit
