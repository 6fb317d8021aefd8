// Sums over values among which NaN marks a gap. A value z arrives multiplied by u, the root of its row's
// weight, so u u, u z and z z are its terms of the weight, the weighted sum and the weighted sum of squares.
#pragma once

#include "kernels/views.hpp"

namespace efakit {

/// Replaces NaN with 0.
void zero_gaps(Out values);

/// The three sums of a variable: u'u over its gaps, and u'z and z'z over its values.
inline constexpr Index n_gap_sums = 3;

/// The sums of one variable. Both arrays are padded with zeros to whole packets. `next` is prefetched.
[[nodiscard]] Eigen::RowVector3d gap_sums(const double* values, const double* root_weights, Index length,
                                          const DataView& next);

/// Adds the sums of variable j to row j of `sums`. `observations` has a column for each root weight.
/// Both matrices have whole packets of rows. `next` is prefetched.
void add_gap_sums(In observations, const double* root_weights, Out sums, const DataView& next);

/// Replaces one observation's gaps with zeros, and writes its `size` terms u u, then u z, then z z, with
/// zeros for the gaps. `size` is whole packets.
void expand_terms(double* values, Index size, double root_weight, double* terms);

/// `size` rounded up so that add_listed_columns takes three times as many rows.
[[nodiscard]] Index whole_packet_pairs(Index size);

/// sum += terms.col(k) for the `count` columns k in `listed`.
void add_listed_columns(const MatrixXd& terms, const Index* listed, Index count, double* sum);

}  // namespace efakit
