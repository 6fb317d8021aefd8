// The largest eigenpairs of a symmetric matrix.
#pragma once

#include "linalg/decompositions.hpp"
#include "linalg/operator.hpp"

namespace efakit {

struct BlockOptions {
  /// A pair (g, v) has converged when |M v - g v| <= tolerance |g|, or is down to rounding.
  double tolerance = 1e-10;
  /// Gives up after multiplying this many columns.
  Index max_columns = 100'000;
  /// Whether max_columns is the cost of another way to the pairs. It then also gives up as soon as the work
  /// that is left looks dearer than that.
  bool has_alternative = false;
  /// Guesses at the eigenvectors, as many as are known. Random columns fill and guard the block.
  MatrixXd start;
};

struct TopEigenpairs : Eigenpairs {
  bool converged = false;
  /// Whether a full decomposition gave the pairs, which are then exact whatever the tolerance.
  bool is_full = false;
};

/// Block Lanczos with thick restarts (Wu and Simon 2000), through products alone.
[[nodiscard]] TopEigenpairs block_eigenpairs(const SymmetricOperator& matrix, Index count,
                                             const BlockOptions& options = {});

/// By the block solver or a full decomposition, whichever is cheaper. `matrix` has both triangles.
[[nodiscard]] Eigenpairs top_eigenpairs(In matrix, Index count, BlockOptions options = {});

/// Forms the matrix and decomposes it where that is cheaper than iterating.
[[nodiscard]] TopEigenpairs top_eigenpairs(const SymmetricOperator& matrix, Index count,
                                           const BlockOptions& options = {});

[[nodiscard]] Eigenpairs leading(const Eigenpairs& pairs, Index count);

}  // namespace efakit
