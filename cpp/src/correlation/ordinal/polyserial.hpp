#pragma once

#include <array>

#include "correlation/ordinal/coding.hpp"
#include "correlation/ordinal/latent.hpp"
#include "correlation/ordinal/maximize.hpp"

namespace efakit {

/// One row's ln P(category | z), where P = Phi(u_upper) - Phi(u_lower) and u = (t - rho z) / sqrt(1 - rho^2).
struct PolyserialRow {
  /// All zero at an infinite threshold.
  struct Limit {
    double u = 0;
    /// du / d rho
    double du = 0;
    /// d ln P / du
    double hazard = 0;
  };
  std::array<Limit, 2> limits;
  Slopes slopes;
};

/// `limits` points to the two thresholds around the row's category.
[[nodiscard]] PolyserialRow polyserial_row(const double* limits, double z, double rho);

/// The two-step estimate of Olsson, Drasgow and Dorans (1982): the rho that maximises the likelihood of the
/// item given the continuous column, whose levels have the standard scores `z`. NaN if either is constant
/// on the rows that have both.
[[nodiscard]] double polyserial(const Coding& item, const LatentScale& scale, const Coding& continuous,
                                const Vector& z, const Vector& weights);

}  // namespace efakit
