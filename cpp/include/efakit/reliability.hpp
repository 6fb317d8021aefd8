#pragma once

#include <optional>
#include <vector>

#include "efakit/fit.hpp"
#include "efakit/matrix.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// Of the sum of a sample's variables, its items: of ordinal items' answers, and of a Spearman sample's
/// ranks.
struct Reliability {
  /// Cronbach's alpha.
  double alpha = 0;
  /// The same from R. For polychoric correlations this is ordinal alpha, that of the latent variables' sum.
  double alpha_standardized = 0;
  /// McDonald's omega, 1 - sum(uniquenesses) / sum(R), from one factor. For ordinal items, Green and Yang's
  /// (2009). Empty for two items.
  std::optional<double> omega_total;
  double mean_correlation = 0;
  /// Each item's correlation with the sum of the others.
  Vector item_total;
  /// Empty for two items.
  Vector alpha_if_dropped;
  /// The items that run against the rest even after `reversed`, and so seem to need reversing.
  std::vector<Index> opposed;
  /// The items whose uniqueness is on its bound in omega's fit.
  std::vector<Index> heywood;
  Findings findings;
};

/// `reversed` holds the positions of the items that are keyed in reverse.
[[nodiscard]] EFAKIT_API Reliability reliability(const Sample& sample,
                                                 const std::vector<Index>& reversed = {});

/// An oblique solution as one general factor and uncorrelated group factors, on standardised items.
struct SchmidLeiman {
  /// p x (m + 1), with the general factor first.
  Matrix loadings;
  /// The loading of each oblique factor on the general one.
  Vector second_order;
  Vector uniquenesses;
  /// The shares of the variance of the items' sum that the general factor, and all factors, explain.
  /// For ordinal items, Green and Yang's (2009).
  double omega_hierarchical = 0;
  double omega_total = 0;
  /// The general factor's share of the common variance.
  double explained_common_variance = 0;
  /// As in Reliability.
  std::vector<Index> opposed;
  /// The oblique factors that the general factor explains wholly: Heywood cases of the second order.
  std::vector<Index> absorbed;
  bool converged = true;
  Findings findings;
};

/// Schmid and Leiman (1957). `fit` has an oblique rotation and two or more factors. Two do not identify
/// the second order, and are given loadings of equal size.
[[nodiscard]] EFAKIT_API SchmidLeiman schmid_leiman(const Fit& fit, const std::vector<Index>& reversed = {});

}  // namespace efakit
