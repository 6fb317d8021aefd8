// The values of rows with gaps, as their influences need them.
#pragma once

#include "data/blocks.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// Whole rows of z, without the roots of their weights.
void pack_unweighted(const ScaledData& z, Span rows, Out out);

/// InfluenceReader::deviations, where each column's deviation is that of the values that it has.
/// `present` is the weight of those.
void own_deviations(const Sample& sample, const VectorXd& present, Span rows, Out out);

}  // namespace efakit
