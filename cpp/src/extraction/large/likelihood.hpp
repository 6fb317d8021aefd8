// The likelihood as a function of n x m scores A alone, where Z'Z = R and Z has n rows. With C = I + A'A, the
// scores S = A C^-1/2 give loadings L = Z'S and uniquenesses psi = 1 - diag(L L'), and
//
//   f(A) = sum ln psi_i + ln|C|.
//
// That is EM's upper bound on ln|Sigma| + tr(R Sigma^-1) - p (Neal and Hinton 1998), at the best L and Psi
// for these scores. The two have the same minima. docs/solver.md has the method.
#pragma once

#include "extraction/bounds.hpp"
#include "extraction/criterion.hpp"
#include "extraction/large/root.hpp"

namespace efakit::large {

/// S = A T', where T'T = C^-1.
struct Scores {
  explicit Scores(const In& point);

  MatrixXd values;
  MatrixXd whitener;
  /// ln|C|, or NaN if the point is not finite.
  double log_determinant;
};

class Likelihood {
 public:
  /// Views the bounds.
  Likelihood(Root root, Bounds& bounds, Index n_factors);

  [[nodiscard]] const Root& root() const { return root_; }
  [[nodiscard]] Index n_factors() const { return n_factors_; }
  /// The bounds, as far as single precision can follow them.
  [[nodiscard]] const VectorXd& floors() const { return floors_; }

  /// f and its gradient, to single precision unless there is an anchor.
  double evaluate(const In& point, MatrixXd& gradient);
  /// The same in double precision. Until release(), only the change from this point is computed in single,
  /// so the errors shrink with the distance from it.
  double anchor(const In& point, MatrixXd& gradient);
  void release();
  /// G X for G = Z Psi^-1 Z', where X begins with the scores S that give Psi. There must be no anchor.
  [[nodiscard]] MatrixXd weighted_gram(const In& block);
  /// Loadings and uniquenesses at the point.
  [[nodiscard]] Parameters parameters(const In& point) const;

  /// These are for the point last evaluated.
  [[nodiscard]] const VectorXd& uniquenesses() const { return uniquenesses_; }
  /// How far single precision may have moved its value.
  [[nodiscard]] double rounding() const;
  [[nodiscard]] bool is_on_bound() const { return (left_ - floors_).minCoeff() <= 0; }
  /// About the most that lower floors could gain.
  [[nodiscard]] double held_back() const;
  /// Whether a uniqueness would go lower than single precision can follow.
  [[nodiscard]] bool is_too_precise() const;
  /// Finds the true bounds in place of the provisional ones. True if they differ.
  bool settle_bounds();

 private:
  template <class T>
  MatrixXd pass(const In& block);
  [[nodiscard]] double pressure() const;
  double finish(const Scores& scores, const MatrixXd& image, MatrixXd& gradient) const;

  Root root_;
  Bounds& bounds_;
  Index n_factors_;
  VectorXd floors_;
  /// 1 - diag(L L'), and the same raised to the floors.
  VectorXd left_;
  VectorXd uniquenesses_;

  /// S, L' with padded rows, psi and G S at the anchor. Empty without one.
  struct {
    MatrixXd scores;
    MatrixXd loadings;
    VectorXd uniquenesses;
    MatrixXd image;
  } anchor_;
};

}  // namespace efakit::large
