#pragma once

#include "rotation/solver.hpp"

namespace efakit::rotation {

/// Direct oblimin as Jennrich and Sampson (1966) compute it, and SPSS after them: from T = I, each factor in
/// turn moves in its plane with each other one, to the best place there. It stops once a sweep over the
/// ordered pairs changes the criterion by no more than `tolerance` of its first value.
[[nodiscard]] Solution sweep_oblimin(const MatrixXd& unrotated, double gamma, double tolerance);

}  // namespace efakit::rotation
