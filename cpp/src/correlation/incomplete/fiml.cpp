// EM for the multivariate normal (Dempster, Laird and Rubin 1977), with Anderson acceleration.
// With A the mean of a a' for a = [z; 1] and K = A^-1, the gaps g of a row have the conditional
// covariance C = K_gg^-1 and the conditional mean -C K_g. a, where a has zeros in its gaps. So a step
// costs O(p) for each gap, and factors only matrices of the size of a pattern's gaps.
#include "correlation/incomplete/fiml.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "correlation/incomplete/patterns.hpp"
#include "correlation/pearson/sums.hpp"
#include "data/refusals.hpp"
#include "data/segments.hpp"
#include "linalg/anderson.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

constexpr double tolerance = 1e-10;
constexpr int max_steps = 5000;
constexpr Index memory = 10;
// The reciprocal of the least share of its variance that a variable may have to itself.
constexpr double largest_precision = 1e8;

// Adds half of what a pattern's gaps bring to the cross-products: the other half is the transpose.
// Returns ln|K_gg|.
double add_pattern(const Pattern& pattern, const MatrixXd& precision, Vector& workspace, Out half) {
  const Index size = precision.rows();
  const Index m = std::ssize(pattern.gaps);
  const Index* const gaps = pattern.gaps.data();
  workspace.resize(std::max(workspace.size(), static_cast<std::size_t>((m * (m + 2)) + size)));
  Eigen::Map<VectorXd> row(workspace.data(), size);
  Eigen::Map<VectorXd> pull(workspace.data() + size, m);
  Eigen::Map<VectorXd> expected(workspace.data() + size + m, m);
  Out covariance(workspace.data() + size + (2 * m), m, m, m);
  const double log_determinant = conditional_covariance(pattern.gaps, precision, covariance);
  for (Index k = 0; k < pattern.rows.cols(); ++k) {
    row = pattern.rows.col(k);
    for (Index a = 0; a < m; ++a) pull[a] = precision.col(gaps[a]).dot(row);
    for (Index a = 0; a < m; ++a) expected[a] = -covariance.col(a).dot(pull);
    for (Index a = 0; a < m; ++a) row[gaps[a]] = expected[a] / 2;
    for (Index a = 0; a < m; ++a) half.col(gaps[a]) += expected[a] * row;
  }
  for (Index b = 0; b < m; ++b) {
    for (Index a = 0; a < m; ++a) half(gaps[a], gaps[b]) += pattern.weight / 2 * covariance(a, b);
  }
  return log_determinant;
}

class Expectation {
 public:
  Expectation(const ScaledData& z, const RowKinds& kinds)
      : patterns_(group_by_pattern(z, kinds)),
        observed_(bordered_gram(z).topRows(z.n_cols() + 1)),
        weight_(z.rows->weight) {
    mirror_lower(observed_);
    for (const Pattern& pattern : patterns_) {
      const auto m = static_cast<double>(pattern.gaps.size());
      flops_ += 1000 + (4 * m * m * m) + (16 * m * static_cast<double>(pattern.rows.size()));
    }
  }

  /// The mean-filled correlations, shrunk so that they are positive definite.
  [[nodiscard]] MatrixXd start() const {
    MatrixXd moments = 0.99 / weight_ * observed_;
    moments.diagonal().setOnes();
    return moments;
  }

  /// Writes the EM update of `moments`, and returns their deviance per observation, up to a constant.
  /// Returns NaN if they are singular or nearly so.
  double step(In moments, Out update) const {
    const Index size = moments.rows();
    MatrixXd precision = moments;
    const double log_determinant = invert_definite(precision);
    if (std::isnan(log_determinant) || !(precision.diagonal().maxCoeff() < largest_precision))
      return not_a_number;
    const MatrixXd sums =
        sum_segments(std::ssize(patterns_), flops_, size, size + 1, [&](Span part, Out sum) {
          Vector workspace;
          for (Index g = part.first; g < part.first + part.size; ++g) {
            if (g % 64 == 0) checkpoint();
            const Pattern& pattern = patterns_.data()[g];
            sum(0, size) += pattern.weight * add_pattern(pattern, precision, workspace, sum);
          }
        });
    update = (observed_ + (sums.leftCols(size) + sums.leftCols(size).transpose())) / weight_;
    return log_determinant + (sums(0, size) / weight_) + precision.cwiseProduct(update).sum();
  }

 private:
  std::vector<Pattern> patterns_;
  MatrixXd observed_;
  double weight_;
  double flops_ = 0;
};

[[noreturn]] void refuse_singular(MatrixXd moments) {
  moments.diagonal().array() += 0.01 / largest_precision;
  const bool inverted = !std::isnan(invert_definite(moments));
  const double threshold = 1e-3 * moments.diagonal().maxCoeff();
  throw InputError(
      Kind::singular,
      "FIML has no estimate, because {columns} predict one another exactly in the rows that have them: "
      "one is a copy or a total of others, or too few rows have them all. Drop one, or choose "
      "missing=\"pairwise\".",
      columns_where(moments.rows() - 1, [&](Index j) { return !inverted || moments(j, j) > threshold; }));
}

}  // namespace

MatrixXd fiml_moments(const ScaledData& z, const RowKinds& kinds) {
  const Index size = z.n_cols() + 1;
  require_memory(((2.0 * memory) + 10) * static_cast<double>(size) * static_cast<double>(size), "FIML");
  const Expectation expectation(z, kinds);
  const auto square = [size](VectorXd& values) { return Out(values.data(), size, size, size); };
  VectorXd point(size * size);
  square(point) = expectation.start();
  VectorXd image = point;
  VectorXd last_image;
  Anderson anderson(size * size, memory);
  double last_deviance = infinity;
  bool extrapolated = false;
  for (int step = 0; step < max_steps; ++step) {
    const double deviance = expectation.step(square(point), square(image));
    if (extrapolated && !(deviance <= last_deviance + (1e-12 * static_cast<double>(size)))) {
      // A plain step never lowers the likelihood.
      point = last_image;
      anderson.forget();
      extrapolated = false;
      continue;
    }
    if (std::isnan(deviance)) refuse_singular(square(point));
    if ((image - point).cwiseAbs().maxCoeff() < tolerance) return square(image);
    last_deviance = deviance;
    last_image = image;
    anderson.advance(point, image);
    extrapolated = true;
  }
  throw InputError(
      Kind::missing_values,
      "FIML did not converge in " + std::to_string(max_steps) +
          " steps: too much is missing to determine the covariances. Drop the emptiest columns, or "
          "choose missing=\"pairwise\".");
}

}  // namespace efakit
