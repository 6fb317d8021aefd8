// The extraction methods. Each returns its solution for the standardised variables.
#pragma once

#include "efakit/fit.hpp"
#include "extraction/minimizer.hpp"

namespace efakit {

/// One extraction's inputs, already checked.
struct Task {
  const Sample& sample;
  Index n_factors;
  const FitOptions& options;
  /// Ones, or the standard deviations for a solution in the variables' own units.
  const VectorXd& units;
  Minimizer& minimizer;
  Bounds& bounds;

  /// The caller's starting uniquenesses, standardised. Empty if there are none.
  [[nodiscard]] VectorXd given_start() const;
};

// One for each file of methods/. The table in traits.cpp names them.
[[nodiscard]] Extraction extract_maximum_likelihood(const Task& task);
[[nodiscard]] Extraction extract_generalized_least_squares(const Task& task);
[[nodiscard]] Extraction extract_least_squares(const Task& task);
[[nodiscard]] Extraction extract_diagonally_weighted(const Task& task);
[[nodiscard]] Extraction extract_principal_axis(const Task& task);
[[nodiscard]] Extraction extract_alpha(const Task& task);
[[nodiscard]] Extraction extract_components(const Task& task);
[[nodiscard]] Extraction extract_image(const Task& task);

/// Throws InputError unless the extraction options suit a problem of this size.
void validate(const FitOptions& options, Index n_variables, Index n_factors);

/// Extracts under valid options, and converts the solution to its units.
[[nodiscard]] Extraction extract(const Sample& sample, Index n_factors, const FitOptions& options,
                                 Minimizer& minimizer);

}  // namespace efakit
