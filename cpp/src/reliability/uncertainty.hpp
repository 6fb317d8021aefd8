// How much alpha and omega vary between samples: the standard errors of ln(1 - alpha) and ln(1 - omega),
// which are nearly normal (Bonett 2002). They come from the rows' influences and the design, or without rows
// from normal theory.
#pragma once

#include "efakit/fit.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// For the keyed sum of a Pearson or Spearman sample.
[[nodiscard]] double log_error_of_alpha(const Sample& sample, const VectorXd& keys);

/// For the keyed sum of the items of `model`, an unrotated ML or ULS fit.
[[nodiscard]] double log_error_of_omega(const Fit& model, const VectorXd& keys);

}  // namespace efakit
