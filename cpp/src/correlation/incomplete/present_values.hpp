// The values of rows with gaps, as their influences need them.
#pragma once

#include "data/blocks.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// Whole rows of z, without the roots of their weights.
void pack_unweighted(const ScaledData& z, Span rows, Out out);

/// A sample's columns, each standardised over the values that it has, with the divisor n.
class PresentValues {
 public:
  explicit PresentValues(const Sample& sample);

  /// With NaN for gaps.
  [[nodiscard]] const ScaledData& scores() const { return z_; }
  /// InfluenceReader::deviations, for a sample whose deviations are these.
  void deviations(Span rows, Out out) const;

 private:
  ScaledData z_;
  ArrayXd weights_;
};

}  // namespace efakit
