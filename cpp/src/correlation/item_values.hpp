// Numbers that stand for ordinal items' categories, and how they correlate if the latent variables are
// normal.
#pragma once

#include <vector>

#include "efakit/sample.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// Whether the sample is ordinal and knows its thresholds, as one that was stored in format 1 does not.
[[nodiscard]] inline bool has_thresholds(const Sample& sample) {
  return !sample.summary().categories.empty();
}

/// What stands for a category: the answer as it was coded, or the mean of the latent variable in it.
enum class ItemCoding : unsigned char { answers, latent_means };

/// A variable as a function of the standard normal one behind it: a step function, or if it is continuous
/// the identity.
struct ItemValues {
  Vector thresholds;
  /// For each category, with mean 0 and variance 1.
  VectorXd standardized;
  /// The coefficients of the orthonormal Hermite polynomials.
  VectorXd hermite;
  /// Its correlation with the latent variable. That with anything else that is jointly normal is the latent
  /// variable's times this.
  double slope = 1;
};

/// For a sample that has_thresholds.
[[nodiscard]] std::vector<ItemValues> item_values(const Sample& sample, ItemCoding coding);

/// The items' correlations if their latent variables have the symmetric `latent` ones. A diagonal element
/// under 1 stands for an item and a parallel form of it.
[[nodiscard]] MatrixXd implied_correlations(const std::vector<ItemValues>& items, In latent);

}  // namespace efakit
