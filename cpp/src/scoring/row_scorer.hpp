#pragma once

#include "scoring/standardizer.hpp"

namespace efakit {

/// Standardises rows and weighs them, without allocating.
class RowScorer {
 public:
  /// `weights` are for the standardised values.
  RowScorer(Standardizer by, const MatrixXd& weights);

  [[nodiscard]] const Standardizer& standardizer() const { return by_; }

  /// Writes each row's sums in turn. Those of a row with a gap are NaN.
  void apply(const DataView& rows, double* out) const;

 private:
  void apply_packed(const DataView& rows, double* out) const;

  Standardizer by_;
  MatrixXd weights_;
  /// Times the standardiser's scales, in columns of whole packets.
  MatrixXd scaled_;
};

}  // namespace efakit
