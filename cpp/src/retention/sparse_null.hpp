#pragma once

#include <functional>

#include "efakit/retention.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// Where only the leading eigenvalues are within reach, parallel analysis keeps at most so many factors.
inline constexpr Index most_leading_factors = 50;

/// A row of `count` eigenvalues for each replicate: those of a copy of the sparse sample in which each
/// column's entries have moved to random rows. Where `eigenvalues_of` gives fewer, its last stands for the
/// rest.
[[nodiscard]] MatrixXd sparse_null_eigenvalues(const Sample& sample, Index count,
                                               const ParallelOptions& options,
                                               const std::function<Vector(const Sample&)>& eigenvalues_of);

/// In multiplications, roughly, beside the eigenproblem of a matrix.
[[nodiscard]] double cost_of_sparse_replication(const Sample& sample);

}  // namespace efakit
