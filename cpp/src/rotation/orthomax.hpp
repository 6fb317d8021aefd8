#pragma once

#include <memory>

#include "rotation/solver.hpp"
#include "rotation/traits.hpp"

namespace efakit::rotation {

/// Maximises sum(l^4) - (gamma / p) sum_j (sum_i l_ij^2)^2 by turning each pair of factors to its own
/// optimum in turn (Kaiser 1958). Unlike the usual SVD iteration, this cannot oscillate.
class Orthomax final : public Solver {
 public:
  /// Views `unrotated`.
  Orthomax(const MatrixXd& unrotated, const Traits& traits);
  ~Orthomax() override;

  void minimize(Solution& solution, double tolerance) override;
  /// Stops once a sweep raises the maximand by at most `least_gain`.
  void sweep_while_gaining(Solution& solution, double least_gain);
  /// Sweeps until no angle exceeds `tolerance`, or until the sweeps converge too slowly.
  void approach(Solution& solution, double tolerance);

 private:
  [[nodiscard]] bool is_large() const;
  [[nodiscard]] bool prefers_descent() const;
  void descend(Solution& solution, double tolerance);
  void load(const Solution& solution);
  void store(Solution& solution) const;
  /// Returns the sine of the largest angle, and skips angles under `negligible`.
  double sweep(double negligible);
  [[nodiscard]] double maximand() const;
  [[nodiscard]] double reported(double maximand) const;

  const MatrixXd& unrotated_;
  bool reports_crawford_ferguson_;
  /// gamma / p
  double kappa_;
  Index padded_rows_;
  /// A T over T, each padded with zero rows to whole vectors, so that one loop turns both.
  MatrixXd stacked_;
  /// Made once the sweeps have proved slow.
  struct Descents;
  std::unique_ptr<Descents> descents_;
};

}  // namespace efakit::rotation
