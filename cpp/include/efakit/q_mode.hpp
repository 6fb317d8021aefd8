#pragma once

#include <cstdint>
#include <vector>

#include "efakit/choices.hpp"
#include "efakit/count.hpp"
#include "efakit/rotation.hpp"
#include "efakit/solution.hpp"

namespace efakit {

enum class Similarity : unsigned char { cosine, correlation };

template <>
struct Choices<Similarity> {
  static constexpr auto option = "similarity";
  static constexpr std::array names{"cosine", "correlation"};
};

struct QModeOptions {
  Similarity similarity = Similarity::cosine;
  Rotation rotation;
  std::uint64_t seed = 0;
  /// What messages call each row, if the data are a selection from a larger table. Empty: its position.
  std::vector<Index> row_numbers;
  /// Whether each column first gets mean 0 and variance 1, so that its unit does not matter.
  bool standardize = false;
};

/// With W the rows scaled to unit length (and centred first, for correlations), W W' is the similarity
/// matrix and W is about loadings times scores'.
struct QMode {
  /// The first m of the similarity matrix. All of them sum to n.
  Vector eigenvalues;
  /// n x m
  Matrix unrotated_loadings;
  Rotated rotated;
  /// p x m: each factor's profile over the variables.
  Matrix scores;
  /// The share of each observation that the factors reproduce.
  Vector communalities;
  /// For each observation, the factor k with its largest absolute loading, or m + k if that loading is
  /// negative: observations at the two poles of a factor are opposites.
  std::vector<Index> groups;
  /// Each rotated factor's share of the n observations' total variance, and the running sum.
  Shares shares;
};

/// Factors the observations (Imbrie 1963), through the smaller of the n x n and p x p problems.
/// The count is a number, a share of the variance, Kaiser's rule or parallel analysis, and is at least 1.
[[nodiscard]] EFAKIT_API QMode q_mode(DataView data, const FactorCount& count,
                                      const QModeOptions& options = {});

}  // namespace efakit
