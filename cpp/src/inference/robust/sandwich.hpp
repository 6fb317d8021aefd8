#pragma once

#include <memory>

#include "efakit/fit.hpp"
#include "inference/sampling_noise.hpp"

namespace efakit {

/// The sampling error of a converged fit by ML, ULS, GLS or DWLS, from its rows' influences. Throws
/// InputError if the model is not identified.
[[nodiscard]] std::unique_ptr<SamplingNoise> robust_noise(const Fit& fit);

}  // namespace efakit
