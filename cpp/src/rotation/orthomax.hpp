#pragma once

#include <memory>

#include "efakit/rotation.hpp"
#include "rotation/solver.hpp"

namespace efakit::rotation {

/// Maximises sum(l^4) - (gamma / p) sum_j (sum_i l_ij^2)^2 by turning each pair of factors to its own
/// optimum in turn (Kaiser 1958). Unlike the usual SVD iteration, this cannot oscillate.
class Orthomax final : public Solver {
 public:
  /// Views `unrotated`.
  Orthomax(const MatrixXd& unrotated, RotationMethod method);

  void minimize(Solution& solution, double tolerance) override;
  /// Stops as SPSS does: once a sweep raises p times the maximand by at most 1e-4.
  void minimize_like_spss(Solution& solution);
  /// Sweeps until no angle exceeds `tolerance`, or until the sweeps have slowed to a crawl.
  void approach(Solution& solution, double tolerance);

 private:
  void load(const Solution& solution);
  void store(Solution& solution) const;
  /// Returns the sine of the largest angle, and skips angles under `negligible`.
  double sweep(double negligible);
  [[nodiscard]] double maximand() const;
  [[nodiscard]] double reported(double maximand) const;

  const MatrixXd& unrotated_;
  RotationMethod method_;
  /// gamma / p
  double kappa_;
  Index padded_rows_;
  /// A T over T, each padded with zero rows to whole vectors, so that one loop turns both.
  MatrixXd stacked_;
  std::unique_ptr<Solver> descent_;
};

}  // namespace efakit::rotation
