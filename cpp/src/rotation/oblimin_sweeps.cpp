// With q_j the squared loadings of factor j, and <x, y> = x'y - gamma sum(x) sum(y) / p, the criterion is
//   f = sum_(j != k) <q_j, q_k> / 4.
// A step replaces l_k with l_k - a l_j, and scales l_j by the root of 1 + 2 a phi_jk + a^2, which keeps the
// variance of its factor at 1. Then f is a quartic in a.
#include "rotation/oblimin_sweeps.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "rotation/geometry.hpp"
#include "runtime/parallel.hpp"

namespace efakit::rotation {
namespace {

// SPSS gives up after 25 unless it is told otherwise, and then prints no solution.
constexpr int most_oblimin_sweeps = 1000;

/// Where c4 a^4 + c3 a^3 + c2 a^2 + c1 a is least, for a positive c4.
double least_of_quartic(double c4, double c3, double c2, double c1) {
  // With x = a + shift, the derivative is a multiple of x^3 - 3 q x + 2 r.
  const double shift = c3 / (4 * c4);
  const double q = (shift * shift) - (c2 / (6 * c4));
  const double r = (shift * shift * shift) + ((c1 - (2 * shift * c2)) / (8 * c4));
  // Of three roots, the outer ones are minima, and the lower of them is on the side that r tilts down.
  const double discriminant = (r * r) - (q * q * q);
  double size = 0;
  if (discriminant < 0) {
    size = 2 * std::sqrt(q) * std::cos(std::acos(std::min(std::abs(r) / (q * std::sqrt(q)), 1.0)) / 3);
  } else if (const double root = std::cbrt(std::abs(r) + std::sqrt(discriminant)); root > 0) {
    size = root + (q / root);
  }
  return (r > 0 ? -size : size) - shift;
}

class ObliminSweeps {
 public:
  ObliminSweeps(const MatrixXd& unrotated, double gamma)
      : weight_(gamma / static_cast<double>(unrotated.rows())),
        loadings_(unrotated),
        transformation_(MatrixXd::Identity(unrotated.cols(), unrotated.cols())),
        correlations_(transformation_),
        row_sums_(unrotated.rowwise().squaredNorm()) {}

  void sweep() {
    for (Index j = 0; j < loadings_.cols(); ++j) {
      checkpoint();
      for (Index k = 0; k < loadings_.cols(); ++k) {
        if (k != j) step(j, k);
      }
    }
  }

  [[nodiscard]] double value() const {
    double total = 0;
    for (const auto column : loadings_.colwise()) {
      const VectorXd squares = column.cwiseAbs2();
      total += product(squares, row_sums_ - squares);
    }
    return total / 4;
  }

  /// A bound on the rounding error of value(), which is a difference of sums no larger than this one.
  [[nodiscard]] double rounding() const { return 64 * epsilon * row_sums_.squaredNorm(); }
  [[nodiscard]] const MatrixXd& transformation() const { return transformation_; }

 private:
  [[nodiscard]] double product(const VectorXd& x, const VectorXd& y) const {
    return x.dot(y) - (weight_ * x.sum() * y.sum());
  }

  void step(Index j, Index k) {
    own_ = loadings_.col(j).cwiseAbs2();
    other_ = loadings_.col(k).cwiseAbs2();
    mixed_ = loadings_.col(j).cwiseProduct(loadings_.col(k));
    row_sums_ -= own_ + other_;
    // 2 f = (1 + 2 a phi + a^2) (near + a slope + a^2 bend) + <q_k - 2 a l_j l_k + a^2 q_j, the rest> + a
    // constant
    const double phi = correlations_(j, k);
    const double rest = product(own_, row_sums_);
    const double near = product(own_, other_) + rest;
    const double slope = -2 * product(own_, mixed_);
    const double bend = product(own_, own_);
    const double a = least_of_quartic(bend, slope + (2 * phi * bend), near + (2 * phi * slope) + bend + rest,
                                      slope + (2 * phi * near) - (2 * product(mixed_, row_sums_)));
    const double scale = std::sqrt(std::abs(1 + (2 * a * phi) + (a * a)));
    for (MatrixXd* each : std::array{&loadings_, &transformation_}) {
      each->col(k) -= a * each->col(j);
      each->col(j) *= scale;
    }
    correlations_.col(j) = (correlations_.col(j) + (a * correlations_.col(k))) / scale;
    correlations_(j, j) = 1;
    correlations_.row(j) = correlations_.col(j).transpose();
    row_sums_ += loadings_.col(j).cwiseAbs2() + loadings_.col(k).cwiseAbs2();
  }

  double weight_;
  MatrixXd loadings_;
  MatrixXd transformation_;
  MatrixXd correlations_;
  /// Of the squared loadings.
  VectorXd row_sums_;
  VectorXd own_;
  VectorXd other_;
  VectorXd mixed_;
};

}  // namespace

Solution sweep_oblimin(const MatrixXd& unrotated, double gamma, double tolerance) {
  ObliminSweeps sweeps(unrotated, gamma);
  Geometry geometry(unrotated.cols(), Oblique::all);
  Solution solution{.transformation = sweeps.transformation(), .value = sweeps.value()};
  const double least_change = std::max(tolerance * std::abs(solution.value), sweeps.rounding());
  for (int count = 0; count < most_oblimin_sweeps && !solution.converged(); ++count) {
    sweeps.sweep();
    MatrixXd transformation = sweeps.transformation();
    if (!geometry.restore(block_of(transformation))) break;
    const double value = sweeps.value();
    if (std::abs(value - solution.value) <= least_change) solution.reached = by_convention;
    solution.transformation = transformation;
    solution.value = value;
  }
  return solution;
}

}  // namespace efakit::rotation
