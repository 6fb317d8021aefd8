// A stationary point seen through the eigenvalues of its reduced matrix D (R - Psi) D.
#pragma once

#include "extraction/criterion.hpp"
#include "linalg/decompositions.hpp"

namespace efakit {

class Spectrum {
 public:
  /// Rotates the loadings of `point`, which must outlive this, to their canonical form: L'D^2 L
  /// diagonal and descending, and a factor that has faded away exactly zero.
  Spectrum(const Criterion& criterion, Parameters& point);

  /// Whether the loadings hold the top m eigenvectors. If not, the point is a saddle.
  [[nodiscard]] bool is_top();
  /// Whether the last factor stands far above the next, which is no more than sampling error. No other
  /// optimum is then likely.
  [[nodiscard]] bool is_beyond_doubt();
  /// Whether eigenvalues m and m + 1 stay apart all the way to these uniquenesses. Neither moves by more than
  /// the largest change of D^2 Psi (Weyl's inequality).
  [[nodiscard]] bool keeps_gap_until(const VectorXd& uniquenesses);
  /// Whether Sigma = R to the precision of a converged fit.
  [[nodiscard]] bool is_exact() const;

  /// The point with its weakest factor exchanged for the strongest one that it leaves out.
  [[nodiscard]] Parameters exchanged();
  /// The loadings of the two strongest factors that it leaves out.
  [[nodiscard]] MatrixXd next_factors();

 private:
  [[nodiscard]] bool rest_is_below(double limit);
  [[nodiscard]] MatrixXd residuals() const;
  void find_rest(Index count, double tolerance);

  const Correlations& correlations_;
  const Parameters& point_;
  bool is_eigenvectors_;
  VectorXd scale_;
  /// D L, and the eigenvalue of its last column.
  MatrixXd scaled_;
  double weakest_ = 0;
  double noise_level_ = 0;
  /// The noise level of the variable that weighs least.
  double finest_ = 0;
  /// The sum of squares of the eigenvalues that are left out. Infinite if it was not computed.
  double left_over_ = infinity;
  Eigenpairs rest_;
  double rest_tolerance_ = infinity;
};

}  // namespace efakit
