// The extraction methods. Each returns its solution for the standardised variables.
#pragma once

#include "efakit/fit.hpp"
#include "extraction/minimizer.hpp"
#include "linalg/decompositions.hpp"

namespace efakit {

/// One extraction's inputs, already checked.
struct Task {
  const Sample& sample;
  Index n_factors;
  const FitOptions& options;
  /// Ones, or the standard deviations for a solution in the variables' own units.
  const VectorXd& units;
  Minimizer& minimizer;

  /// The caller's starting uniquenesses, standardised. Empty if there are none.
  [[nodiscard]] VectorXd given_start() const;
};

/// ML, GLS, ULS and the converged principal axis.
[[nodiscard]] Extraction extract_by_criterion(const Task& task);
/// Alpha; and principal axis in one step, or with SPSS's stopping rule.
[[nodiscard]] Extraction extract_by_refactoring(const Task& task);
[[nodiscard]] Extraction extract_components(const Task& task);
[[nodiscard]] Extraction extract_image(const Task& task);

/// The loadings of the eigenpairs, of a matrix of about this `magnitude`, with the variance that they leave
/// (but at least `least`) as uniquenesses.
[[nodiscard]] Extraction with_remaining_variance(Eigenpairs pairs, const VectorXd& scale, double magnitude,
                                                 double least);

/// Throws InputError unless the extraction options suit a problem of this size.
void validate(const FitOptions& options, Index n_variables, Index n_factors);

/// Extracts under valid options, and converts the solution to its units.
[[nodiscard]] Extraction extract(const Sample& sample, Index n_factors, const FitOptions& options,
                                 Minimizer& minimizer);

}  // namespace efakit
