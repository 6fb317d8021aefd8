#pragma once

#include "rotation/criterion.hpp"

namespace efakit::rotation {

/// A quadratic form in the squared loadings Q: f = sum(Q o X) / 4, with X linear and symmetric in Q.
/// Its gradient is L o X.
class Quartic : public Criterion {
 public:
  /// The columns before `first_column` do not count.
  explicit Quartic(Index first_column = 0) : first_column_(first_column) {}

  double evaluate(const MatrixXd& loadings, Derivatives& derivatives) final {
    row_sums_.setZero(loadings.rows());
    for (Index j = first_column_; j < loadings.cols(); ++j) row_sums_ += loadings.col(j).array().square();
    derivatives.curvature.leftCols(first_column_).setZero();
    derivatives.gradient.leftCols(first_column_).setZero();
    double total = 0;
    for (Index j = first_column_; j < loadings.cols(); ++j) {
      weigh(loadings.col(j), row_sums_, derivatives.curvature.col(j));
      derivatives.gradient.col(j) = loadings.col(j).cwiseProduct(derivatives.curvature.col(j));
      total += loadings.col(j).dot(derivatives.gradient.col(j));
    }
    return total / 4;
  }

 protected:
  /// Writes a column of X from that column of loadings and the row sums of Q.
  virtual void weigh(MatrixXd::ConstColXpr column, const ArrayXd& row_sums,
                     MatrixXd::ColXpr weights) const = 0;

 private:
  Index first_column_;
  ArrayXd row_sums_;
};

}  // namespace efakit::rotation
