// How much alpha and omega vary between samples, by the delta method.
#pragma once

#include <optional>

#include "efakit/fit.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// Standard errors of ln(1 - alpha) and ln(1 - omega), which are nearly normal (Bonett 2002).
struct LogErrors {
  double alpha = not_a_number;
  double omega = not_a_number;
};

/// For the keyed sum of a Pearson or Spearman sample, with omega from `model`, an unrotated ML or ULS fit of
/// it. They come from the rows' influences and the design, or without rows from normal theory.
[[nodiscard]] LogErrors log_errors(const Sample& sample, const VectorXd& keys,
                                   const std::optional<Fit>& model);

}  // namespace efakit
