#pragma once

#include "linalg/dense.hpp"

namespace efakit {

/// The standard normal variable behind an ordinal item, and all that depends on its thresholds alone.
struct LatentScale {
  /// The Hermite series serves up to this size of correlation.
  static constexpr double series_limit = 0.75;
  /// Under this size of correlation, no cell's series cancels.
  static constexpr double weak_correlation = 0.1;
  /// The series is right to 1e-13, which leaves a probability of this size six digits.
  static constexpr double least_probability = 1e-7;
  /// An even number of terms that brings rho^k under 1e-13, with two more for the derivatives.
  static Index series_length(double rho);
  /// That at series_limit.
  static constexpr Index most_terms = 108;

  /// From the weight of each category, all positive. The series reaches correlations of the size `reach`.
  explicit LatentScale(const Vector& counts, double reach = series_limit);

  /// Category a is the interval from element a to element a + 1. The ends are infinite.
  VectorXd thresholds;
  /// The normal density at each threshold.
  VectorXd densities;
  /// (a, k): the integral over category a of the density times the orthonormal Hermite polynomial h_k.
  /// By Mehler's formula a cell of two items has probability sum_k rho^k u(a, k) v(b, k).
  /// Rows are padded as a Table's are.
  MatrixXd hermite;
  /// (t, k): the density times h_k at threshold t, laid out likewise. It is 0 at the infinite ones.
  MatrixXd at_thresholds;
  /// Each category's latent mean over the variance of those means. For small correlations, the mean product
  /// of two items' scores estimates rho.
  VectorXd scores;
};

}  // namespace efakit
