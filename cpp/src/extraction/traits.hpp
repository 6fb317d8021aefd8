// What every layer may ask about an extraction method.
#pragma once

#include "efakit/fit.hpp"
#include "runtime/table.hpp"

namespace efakit {

struct Task;

/// What a method weighs the residual correlations by, as the robust errors and test need to know.
enum class ResidualWeighting : unsigned char {
  none,             ///< It has neither.
  by_units,         ///< 1, or in the variables' own units the product of their variances.
  by_uniquenesses,  ///< 1 / (psi_j psi_k)
  by_inverse,       ///< R^-1 on both sides.
  by_precision,     ///< 1 / (n var r_jk)
};

struct MethodTraits {
  Method method;
  /// Returns the solution for the standardised variables.
  Required<Extraction (*)(const Task&)> extract;
  /// The solution in the variables' own units is the standardised one, rescaled.
  bool is_scale_free = false;
  /// It fits Sigma = L L' + Psi to R, and so has degrees of freedom and residuals to judge it by.
  bool is_model = false;
  /// Under normal theory, n times its minimum is distributed as chi-square.
  bool has_chi_square = false;
  /// Its objective is Wishart's likelihood, on which information criteria and normal-theory errors rest.
  bool is_likelihood = false;
  /// It takes a start, and keeps the uniquenesses above a bound.
  bool iterates = false;
  /// It is defined as the limit of repeated factoring from the squared multiple correlations.
  bool has_textbook_form = false;
  /// Its factors are exact sums of the variables, and may be as many as they are.
  bool is_components = false;
  ResidualWeighting weighting = ResidualWeighting::none;
};

[[nodiscard]] const MethodTraits& traits_of(Method method);

}  // namespace efakit
