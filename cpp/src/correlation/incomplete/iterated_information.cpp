// Conjugate gradients, preconditioned by the complete information, whose inverse is K . K / n. What is left
// has the eigenvalues one less the fractions of missing information, so few gaps take few steps.
#include <cmath>
#include <memory>
#include <vector>

#include "correlation/incomplete/information.hpp"
#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// Of the residual, relative to the score. The estimate itself is known to about this.
constexpr double tolerance = 1e-9;
/// As many as EM may take, which converges more slowly.
constexpr int most_steps = 5000;

class Iterated final : public ObservedInformation {
 public:
  explicit Iterated(const FimlEstimate& estimate) : estimate_(estimate) {}

  void solve(Out scores) const override {
    const Index size = estimate_.moments.rows();
    for (Index i = 0; i < scores.cols(); ++i) solve_one(Out(&scores(0, i), size, size, size));
  }

 private:
  /// half = the sum of W E C.
  void missing_half(const MatrixXd& direction, MatrixXd& half) const {
    half.setZero();
    VectorXd pull(half.rows());
    for (const FilledPattern& pattern : estimate_.patterns) {
      const std::vector<Index>& gaps = pattern.gaps;
      const Index m = std::ssize(gaps);
      const MatrixXd& covariance = pattern.covariance;
      for (const auto& row : pattern.rows.colwise()) {
        for (Index a = 0; a < m; ++a) pull[a] = direction.col(gaps[a]).dot(row);
        for (Index a = 0; a < m; ++a) half.col(gaps[a]) += covariance.col(a).dot(pull.head(m)) * row;
      }
      for (Index b = 0; b < m; ++b) {
        for (Index a = 0; a < m; ++a) {
          pull[a] = 0;
          for (Index c = 0; c < m; ++c) pull[a] += direction(gaps[c], gaps[a]) * covariance(c, b);
        }
        for (Index a = 0; a < m; ++a)
          half(gaps[a], gaps[b]) += pattern.weight / 2 * covariance.col(a).dot(pull.head(m));
      }
    }
  }

  // The unknown is n E. Each direction D is kept together with A D A, which obeys the same recurrence.
  void solve_one(Out score) const {
    const Index size = score.rows();
    MatrixXd residual = score;
    MatrixXd direction = MatrixXd::Zero(size, size);
    MatrixXd change = MatrixXd::Zero(size, size);
    MatrixXd work(size, size);
    MatrixXd image(size, size);
    score.setZero();
    double first_norm = 0;
    double last_norm = infinity;
    for (int step = 0; step < most_steps; ++step) {
      checkpoint();
      multiply(estimate_.precision, residual, work);
      outer_lower(work, estimate_.precision, image);
      mirror_lower(image);
      const double norm = residual.cwiseProduct(image).sum();
      if (step == 0) first_norm = norm;
      if (norm <= tolerance * tolerance * first_norm) return;
      direction = image + (norm / last_norm * direction);
      change = residual + (norm / last_norm * change);
      last_norm = norm;
      missing_half(direction, work);
      image = change - ((1 / estimate_.weight) * (work + work.transpose()));
      const double curvature = direction.cwiseProduct(image).sum();
      if (!(curvature > 0)) break;
      score += norm / curvature / estimate_.weight * change;
      residual -= norm / curvature * image;
    }
    refuse_flat_likelihood();
  }

  const FimlEstimate& estimate_;
};

}  // namespace

double flops_by_iterating(const FimlEstimate& estimate, Index n_scores) {
  // The loops over the gaps run at about a quarter of the speed of a product.
  constexpr double slowness = 4;
  const auto size = static_cast<double>(estimate.moments.rows());
  double flops = size * size * ((3 * size) + (20 * slowness));
  VectorXd lost = VectorXd::Zero(estimate.moments.rows());
  for (const FilledPattern& pattern : estimate.patterns) {
    const auto m = static_cast<double>(pattern.gaps.size());
    flops += slowness * 4 * m * (static_cast<double>(pattern.rows.size()) + (4 * m * m));
    for (const Index j : pattern.gaps) lost[j] += pattern.weight / estimate.weight;
  }
  // A covariance loses about what its two variables do, and that sets the condition number.
  const double root_condition = 1 / (1 - lost.maxCoeff());
  const double steps = 4 + (std::log(tolerance) / std::log((root_condition - 1) / (root_condition + 1)));
  return static_cast<double>(n_scores) * steps * flops;
}

std::unique_ptr<ObservedInformation> iterated_information(const FimlEstimate& estimate) {
  return std::make_unique<Iterated>(estimate);
}

}  // namespace efakit
