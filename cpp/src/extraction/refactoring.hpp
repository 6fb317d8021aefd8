// The textbook iteration: factor the reduced matrix, take its communalities, and factor again.
#pragma once

#include "extraction/methods.hpp"
#include "linalg/decompositions.hpp"

namespace efakit {

/// Whether the options ask for the plain iteration, stopped before its limit.
[[nodiscard]] bool is_textbook(const FitOptions& options);

/// Where the iteration starts: the caller's values, or what the squared multiple correlations leave.
[[nodiscard]] VectorXd first_uniquenesses(const Task& task);

/// The diagonal D, where each step takes the top eigenpairs of D (R - Psi) D.
using Scaling = VectorXd (*)(const Task& task, const VectorXd& uniquenesses);

/// Takes plain steps if is_textbook(), and otherwise accelerated ones to the fixed point.
[[nodiscard]] Extraction refactor(const Task& task, Scaling scaling);

/// The loadings of the eigenpairs, of a matrix of about this `magnitude`, with the variance that they leave
/// as uniquenesses.
[[nodiscard]] Extraction with_remaining_variance(Eigenpairs pairs, const VectorXd& scale, double magnitude);

}  // namespace efakit
