#include "efakit/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "correlation/dimensions.hpp"
#include "data/blocks.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/indexing.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"
#include "scoring/model.hpp"

namespace efakit {
namespace {

constexpr Index values_per_item = 16384;

/// With z = Psi^-1/2 (x - mean), B = Psi^-1/2 A and K = I + B'B, Woodbury's identity gives
/// -2 ln f(x) = z'z - z'B K^-1 B'z + ln|K| + sum ln(2 pi psi).
class Density {
 public:
  explicit Density(const Fit& fit) : mean_(fit.sample.mean()) {
    const ScoringModel model(fit);
    const ArrayXd roots = model.uniquenesses().array().sqrt();
    scale_ = (roots * map(fit.sample.std_dev()).array()).inverse();
    constants_ = std::log(2 * std::numbers::pi) - (2 * scale_.array().log());
    loadings_ = model.loadings().array().colwise() / roots;
    information_ = cross(loadings_, loadings_);
    information_.diagonal().array() += 1;
    inverse_ = information_;
    constant_ = invert_definite(inverse_) + constants_.sum();
  }

  void evaluate(DataView rows, Index first, double* out) const {
    MatrixXd z(rows.cols(), rows.rows());
    pack_transposed(rows, mean_.data(), scale_.data(), z);
    const MatrixXd sums = cross(loadings_, z);
    const MatrixXd factors = multiply(inverse_, sums);
    for (Index i = 0; i < rows.rows(); ++i) {
      const double deviance = z.col(i).squaredNorm() - sums.col(i).dot(factors.col(i)) + constant_;
      out[i] = -0.5 * (std::isfinite(deviance) ? deviance : marginal_deviance(z.col(i), first + i));
    }
  }

 private:
  [[nodiscard]] double marginal_deviance(VectorXd z, Index position) const {
    std::vector<Index> gaps;
    for (Index j = 0; j < z.size(); ++j) {
      if (std::isinf(z[j]))
        throw InputError("Row " + std::to_string(position) + " is infinite in {columns}.", {j});
      if (std::isnan(z[j])) gaps.push_back(j);
    }
    if (std::ssize(gaps) == z.size()) return 0;
    z(gaps).setZero();
    // So far out that the squares overflow.
    if (std::isinf(z.squaredNorm())) return infinity;
    const MatrixXd absent = loadings_(gaps, AllIndices());
    MatrixXd inverse = information_;
    cross(absent, absent, inverse, Into::subtract);
    const double constant = invert_definite(inverse) + constants_.sum() - constants_(gaps).sum();
    const MatrixXd sums = cross(loadings_, z);
    return z.squaredNorm() - sums.cwiseProduct(multiply(inverse, sums)).sum() + constant;
  }

  const Vector& mean_;
  VectorXd scale_;
  /// ln(2 pi psi), for each variable.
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
  if (data.cols() != p) {
    throw InputError(Kind::mismatch, "The data have " + std::to_string(data.cols()) + " columns, but " +
                                         std::to_string(p) + " variables were analysed.");
  }
  const Density density(fit);
  Vector result(static_cast<std::size_t>(data.rows()));
  const Index step = std::max<Index>(values_per_item / p, 4);
  const Index n_items = (data.rows() + step - 1) / step;
  const double flops = 8 * static_cast<double>(data.rows()) * static_cast<double>(p * fit.n_factors());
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
  return to_matrix(ScoringModel(fit).solve_fitted(scaling).array().colwise() * scale.array());
}

}  // namespace efakit
