#pragma once

#include <memory>

#include "extraction/scouts.hpp"

namespace efakit {

/// Scouts for the likelihood of a problem that fits the lanes. Null where single precision cannot serve.
[[nodiscard]] std::unique_ptr<Scouts> subspace_scouts(const Criterion& criterion, const VectorXd& bounds,
                                                      Index n_factors);

}  // namespace efakit
