// The observed information of FIML's likelihood, and the solution of its equations.
//
// As in fiml.cpp, A is the mean of a a' for a = [z; 1], and K its inverse. A row whose gaps are filled with
// their conditional means, and have the conditional covariance C, has the score T = a a' + C - A. The
// estimate makes the scores sum to zero. So a row's weight moves A by A E A, where E solves
//   n A E A - sum over the rows of (C E W + W E C) = T,   W = a a' + C / 2.
// That is the complete information less the missing one (Louis 1982).
#pragma once

#include <memory>
#include <vector>

#include "correlation/incomplete/patterns.hpp"

namespace efakit {

/// A pattern whose rows have their conditional means in their gaps.
struct FilledPattern : Pattern {
  FilledPattern(Pattern pattern, const MatrixXd& precision);

  /// C, over the gaps alone.
  MatrixXd covariance;
};

/// A FIML sample in its own standard scores, so that A holds the correlations.
struct FimlEstimate {
  explicit FimlEstimate(const Sample& sample);

  ScaledData z;
  MatrixXd moments;
  MatrixXd precision;
  double weight = 0;
  std::vector<FilledPattern> patterns;
};

/// It views the estimate. Any number of threads may solve at once.
class ObservedInformation {
 public:
  virtual ~ObservedInformation() = default;

  /// Each column holds a score T, with both triangles. Replaces it with A E A.
  virtual void solve(Out scores) const = 0;
};

/// About how many operations a way of solving takes for so many scores, at the speed of a matrix product.
[[nodiscard]] double flops_by_factoring(const FimlEstimate& estimate, Index n_scores);
[[nodiscard]] double flops_by_iterating(const FimlEstimate& estimate, Index n_scores);

/// By the Cholesky factor of a matrix of order p^2 / 2. Best for few variables or many gaps.
[[nodiscard]] std::unique_ptr<ObservedInformation> factored_information(const FimlEstimate& estimate);
/// By conjugate gradients, in O(p^2) memory.
[[nodiscard]] std::unique_ptr<ObservedInformation> iterated_information(const FimlEstimate& estimate);

/// For an information that is not positive definite.
[[noreturn]] void refuse_flat_likelihood();

}  // namespace efakit
